import sys

import pytest
import torch

from textattack_probe import ProbeError, load_victim
from textattack_probe.defenses.training.trainer import trainer_options
from textattack_probe.models import kernels, runtime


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
