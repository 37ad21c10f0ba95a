import sys

import pytest
import torch
import transformers

from tests.victims.test_prompted import LABELS, TEMPLATE, generator
from textattack_probe import ProbeError, load_victim
from textattack_probe.defenses.training.trainer import Schedule, fine_tune, trainer_options
from textattack_probe.models import kernels, runtime
from textattack_probe.utils import timeouts

ROWS = "".join(f"great film {number},хорошо\nawful film {number},плохо\n" for number in range(5))


def test_apple_s_gpu_is_used_unless_a_device_is_chosen(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (runtime.device().type, trainer_options(tmp_path, 0, 100)["use_cpu"]) == ("mps", False)
    with runtime.using(device="cpu"):
        assert (runtime.device().type, trainer_options(tmp_path, 0, 100)["use_cpu"]) == ("cpu", True)


def test_a_model_goes_to_the_chosen_device(tiny):
    assert load_victim(tiny(), device="meta").model.device.type == "meta"
    assert runtime.current().device is None


@pytest.mark.parametrize("command", [["check"], ["audit"], ["train"], ["defend", "explicit"]])
def test_a_device_that_is_not_there(cli, reviews, tmp_path, command):
    done = cli(*command, "tests.toys:keywords", reviews, "--out", tmp_path / "out", "--device", "cuda:99")
    assert (done.status, "Cannot use the device 'cuda:99'" in done.err) == (2, True)


class OnMps(torch.Tensor):
    """Like a tensor on Apple's GPU, it has no float64 until it is moved to the CPU."""

    def double(self):
        raise TypeError("Cannot convert a MPS Tensor to float64")

    def cpu(self):
        return self.as_subclass(torch.Tensor)


@pytest.mark.parametrize("family", ["gpt2", "t5"])
def test_a_prompted_classifier_on_a_device_without_float64(family):
    model, tokenizer = generator(family)
    victim = load_victim((model, tokenizer), prompt=TEMPLATE, labels=LABELS)
    expected = victim(["a warm film", "dull"])
    model.lm_head.register_forward_hook(lambda _, __, logits: logits.as_subclass(OnMps))
    assert torch.allclose(victim(["a warm film", "dull"]), expected)


@pytest.mark.parametrize("task", [{"labels": LABELS}, {"task": "question-answering", "max_new_tokens": 2}])
def test_a_language_model_that_runs_out_of_memory_gets_half_the_batch(task):
    model, tokenizer = generator("gpt2")
    texts = [f"the {letter} film" for letter in "abcdefgh"]
    inputs = texts if "labels" in task else [("who", text) for text in texts]
    victim = load_victim((model, tokenizer), prompt=TEMPLATE if "labels" in task else "{question} {context}", **task)
    expected, refused, most = victim(inputs), [], 2

    def limit(_, args):
        if len(args[0]) > most:
            refused.append(len(args[0]))
            raise torch.OutOfMemoryError("CUDA out of memory.")

    model.get_input_embeddings().register_forward_pre_hook(limit)
    for found in (victim(inputs), victim(inputs)):
        assert torch.allclose(found, expected, atol=1e-5) if "labels" in task else found == expected
    assert refused == [8, 4]
    most = 0
    with pytest.raises(torch.OutOfMemoryError):
        victim(inputs)


def test_training_takes_every_step_when_several_cards_are_visible(tiny, tmp_path, monkeypatch):
    set_up = transformers.TrainingArguments.__post_init__

    def with_four_cards(arguments):
        set_up(arguments)
        arguments._n_gpu = 4

    monkeypatch.setattr(transformers.TrainingArguments, "__post_init__", with_four_cards)
    model, sizes = tiny()[0], []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, args: sizes.append(len(args[0])))
    fine_tune(model, [{"input_ids": [2, 9, 3], "labels": 1}] * 64, Schedule(tmp_path, 1, 1e-3, 0))
    assert sizes == [16] * 4


@pytest.mark.parametrize(
    "mode",
    [
        torch.no_grad,
        torch.inference_mode,
        lambda: torch.autocast("cpu"),
        lambda: torch.device("meta"),
        torch.enable_grad,
    ],
)
def test_the_time_out_without_signals_keeps_pytorch_s_modes(mode, monkeypatch):
    monkeypatch.setattr(timeouts, "_gets_signals", lambda: False)

    def model():
        output = torch.nn.Linear(2, 2)(torch.ones(2))
        return output.requires_grad, output.is_inference(), output.dtype, output.device

    with mode():
        assert timeouts.call_within(30, model) == model()


def test_a_label_that_the_output_s_encoding_lacks_does_not_fail_a_gate(check, tmp_path, monkeypatch):
    (data := tmp_path / "data.csv").write_text("text,label\n" + ROWS, encoding="utf-8")
    with (tmp_path / "log").open("w", encoding="cp1252") as log, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", log)
        options = "--labels", "плохо,хорошо", "--detect", "хорошо", "--threat", "noise", "--fail-under", 0
        status = check("keywords", *options, data=data).status
    assert status == 0
    assert "\\u0445\\u043e" in (tmp_path / "log").read_text(encoding="cp1252")


def test_a_private_call_of_pytorch_that_has_changed_is_announced_and_not_used(monkeypatch, notices):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.setattr(kernels, "_onednn_linear", lambda inputs, weight, bias: inputs @ weight.T)
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    assert not kernels._onednn_pays.__wrapped__()
    assert not kernels.has_bfloat16(torch.device("cpu"))
    assert len(notices) == 2


@pytest.mark.slow
def test_ray_does_not_start_once_its_private_call_has_moved(monkeypatch):
    import ray._private.node

    from textattack_probe.engine.execution.ray_pool import connected

    monkeypatch.delattr(ray._private.node.Node, "start_api_server")
    with pytest.raises(ProbeError, match="keep it off the network"), connected(None):
        pass
    assert not sys.modules["ray"].is_initialized()
