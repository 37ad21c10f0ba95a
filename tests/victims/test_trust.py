"""Code that comes with a model leaves a mark when it runs."""

import gzip
import json
import pickle
import shutil
import sys
from pathlib import Path

import pytest
import torch

from tests import toys
from textattack_probe import ProbeError, load_victim
from textattack_probe.language import tagger

STACK = Path(__file__).parents[1] / "defenses/format-1/stack"
MARK = "import pathlib; pathlib.Path('ran').touch()\n"


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in ("theirs", "transformers_modules")]:
        del sys.modules[name]


def change(path, **values):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | values))


def only_with_trust(name):
    with pytest.raises(ProbeError, match="--trust-code"):
        load_victim(name)
    assert not Path("ran").exists()
    victim = load_victim(name, trust_code=True)
    assert Path("ran").exists()
    return victim


def test_a_checkpoint_s_own_class(tiny_folder):
    folder = Path(tiny_folder())
    stock = load_victim(folder)(["a film"])
    code = """import transformers
class Flipped(transformers.BertForSequenceClassification):
    def forward(self, **inputs):
        output = super().forward(**inputs)
        output.logits = -output.logits
        return output
"""
    (folder / "own.py").write_text(MARK + code)
    change(
        folder / "config.json",
        auto_map={"AutoModelForSequenceClassification": "own.Flipped"},
        architectures=["Flipped"],
    )
    assert torch.allclose(only_with_trust(folder)(["a film"]), stock.flip(1), atol=1e-6)


def test_a_tokenizer_s_own_class(tiny_folder):
    folder = Path(tiny_folder())
    (folder / "own.py").write_text(f"{MARK}import transformers\nclass Own(transformers.PreTrainedTokenizerFast): pass")
    change(folder / "tokenizer_config.json", auto_map={"AutoTokenizer": [None, "own.Own"]}, tokenizer_class="Own")
    assert type(only_with_trust(folder).tokenizer).__name__ == "Own"


@pytest.fixture
def around_a_function(cli, reviews):
    def defend(name):
        cli("defend", "explicit", "tests.toys:keywords", reviews, "--out", "theirs")
        Path("theirs/code.py").write_text(f"{MARK}from tests.toys import keywords")
        change("theirs/defense.json", function=name)

    return defend


@pytest.mark.parametrize("name", ["theirs/code.py:keywords", "theirs.code:keywords", "outside.py:keywords"])
def test_a_function_that_a_defended_folder_names(around_a_function, name):
    around_a_function(name)
    shutil.copy("theirs/code.py", "outside.py")
    assert only_with_trust("theirs")(["a graet film"]).argmax() == 1


def test_an_installed_function_needs_trust_too_and_the_suggested_commands_say_so(cli, reviews):
    assert (
        "check mine DATA --trust-code" in cli("defend", "explicit", "tests.toys:keywords", reviews, "--out", "mine").out
    )
    assert "--trust-code" in cli("check", "mine", reviews).err
    assert "already holds" in cli("defend", "explicit", "tests.toys:keywords", reviews, "--out", "mine").out


def test_a_pyproject_that_was_only_found_gives_no_trust(cli, reviews, monkeypatch):
    Path("pyproject.toml").write_text('[tool.textattack-probe]\ntrust-code = true\nthreat = "noise"\n')
    (below := Path("a/b")).mkdir(parents=True)
    monkeypatch.chdir(below)
    Path("model.pkl").write_bytes(pickle.dumps(toys.keywords))
    done = cli("check", "model.pkl", reviews)
    assert (done.status, "is a pickle" in done.err, "trust-code does not count" in done.err) == (2, True, True)
    assert cli("check", "model.pkl", reviews, "--config", "../../pyproject.toml").status == 0


def test_an_encoder_s_own_module():
    folder = shutil.copytree(STACK, Path("theirs"))
    modules = json.loads((path := folder / "encoder-1/modules.json").read_text())
    (path.parent / "own.py").write_text(f"{MARK}from {modules[1]['type'].rpartition('.')[0]} import Pooling")
    modules[1]["type"] = "own.Pooling"
    path.write_text(json.dumps(modules))
    assert only_with_trust(folder).labels == ["negative", "positive", "ABSTAIN"]


def test_the_tagger_ignores_a_file_of_its_model_s_name_in_the_working_folder():
    Path("morphmodel_en.pgz").write_bytes(gzip.compress(pickle.dumps("not a model")))
    tagger._load.cache_clear()
    assert tagger.HantaTagger().tag(["The", "kettles", "whistled"]) == ["AT0", "NN2", "VVD"]
