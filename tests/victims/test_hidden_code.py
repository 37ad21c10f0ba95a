"""Settings that Transformers would obey without trust. Each is refused before the library reads it."""

import json
import shutil
from pathlib import Path

import pytest

from textattack_probe import ProbeError, load_victim
from textattack_probe.models import checkpoints, helpers, runtime, version_5

ENCODER = Path(__file__).parents[1] / "defenses/format-1/stack/encoder-1"
KERNEL = "owner/kernel"
only_on_4 = pytest.mark.skipif(version_5.IS_INSTALLED, reason="Version 5 guards its private attributes.")


@pytest.fixture(autouse=True)
def _no_model_is_built(monkeypatch):
    """If a guard failed, building the model is what would fetch the code."""

    def fail(*args, **options):
        pytest.fail("The checkpoint got through.")

    monkeypatch.setattr(checkpoints, "load_weights", fail)
    monkeypatch.setattr("sentence_transformers.SentenceTransformer", fail)


def change(path, values):
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | values))


@pytest.mark.parametrize(
    "values",
    [
        {"_attn_implementation_internal": KERNEL},
        {"attn_implementation": KERNEL},
        {"_attn_implementation": {"": KERNEL}},
        {"experts_implementation": KERNEL},
        {"text_config": {"_attn_implementation_internal": KERNEL}},
        {"model_type": "lightglue", "trust_remote_code": True},
        pytest.param({"_attn_implementation_internal": "eager"}, marks=only_on_4),
        pytest.param({"_auto_class": "AutoModel"}, marks=only_on_4),
    ],
)
def test_a_config_that_could_fetch_code_needs_trust(tmp_path, values):
    change(tmp_path / "config.json", {"model_type": "bert"} | values)
    (tmp_path / "vocab.txt").touch()
    for load in (load_victim, checkpoints.load_tokenizer, helpers.load_encoder):
        with pytest.raises(ProbeError, match=r"The config of .* --trust-code"):
            load(str(tmp_path))
    with runtime.using(trust_code=True):
        assert values.items() <= checkpoints.checked_config(str(tmp_path)).items()


def test_usual_private_keys_and_labels_with_underscores_need_none(tmp_path):
    labels = {"id2label": {"0": "__label__ham", "1": "_"}, "label2id": {"__label__ham": 0, "_": 1}}
    usual = {"_name_or_path": "owner/base", "_num_labels": 2, "_attn_implementation_autoset": True}
    change(tmp_path / "config.json", {"model_type": "bert", "attn_implementation": "eager"} | usual | labels)
    assert checkpoints.load_config(str(tmp_path)).id2label[0] == "__label__ham"


@pytest.mark.parametrize(
    ("file", "values"),
    [
        ("config.json", {"_attn_implementation_internal": KERNEL}),
        ("sentence_bert_config.json", {"model_args": {"attn_implementation": KERNEL}}),
    ],
)
def test_an_encoder_s_configs_are_read_too(tmp_path, file, values):
    change(shutil.copytree(ENCODER, tmp_path / "encoder") / file, values)
    with pytest.raises(ProbeError, match="--trust-code"):
        helpers.load_encoder(str(tmp_path / "encoder"))


def test_an_encoder_as_its_library_saves_it_needs_none():
    assert "__version__" in json.loads((ENCODER / "config_sentence_transformers.json").read_text())
    with pytest.raises(pytest.fail.Exception, match="got through"):
        helpers._load_encoder.__wrapped__(str(ENCODER), "cpu", False)


def test_a_chat_template_whose_name_is_a_path_is_refused(tiny_folder):
    folder = Path(tiny_folder())
    change(folder / "tokenizer_config.json", {"chat_template": [{"name": "../outside", "template": "text"}]})
    with pytest.raises(ProbeError, match=r"chat template named '\.\./outside'"):
        checkpoints.load_tokenizer(str(folder))
