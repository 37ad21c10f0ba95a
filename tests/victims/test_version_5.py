"""The fixtures were saved by Transformers 5, through scripts/save_version_5_fixtures.py."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers

import textattack_probe
from tests.conftest import tiny_tokenizer
from tests.families import tiny_network
from textattack_probe import ProbeError, load_victim
from textattack_probe.models import version_5

only_on_4 = pytest.mark.skipif(version_5.IS_INSTALLED, reason="Version 5 reads its own files.")
only_on_5 = pytest.mark.skipif(not version_5.IS_INSTALLED, reason="`make test-5` runs it.")

FIXTURES = Path(__file__).with_name("version-5")
CLASSIFIERS = ["bert", "distilbert", "gemma3", "gpt-neox", "llama", "modernbert", "roberta"]
NEW_FAMILIES = {"eurobert": {}, "qwen3_5_text": {"layer_types": ["linear_attention", "full_attention"]}}


def expected(name):
    rows = json.loads((FIXTURES / name / "expected.json").read_text())
    return [tuple(row["texts"]) for row in rows], [row["input_ids"] for row in rows], [row["logits"] for row in rows]


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_token_ids_and_scores_are_those_of_version_5_also_once_defended(name, tmp_path):
    inputs, ids, logits = expected(name)
    textattack_probe.defend("explicit", FIXTURES / name, [("a film", 0), ("a plot", 1)], out=tmp_path)
    for victim in (load_victim(FIXTURES / name), load_victim(tmp_path / "undefended")):
        assert [victim.encode(texts)["input_ids"] for texts in inputs] == ids
        assert torch.allclose(victim(inputs), torch.tensor(logits).double().softmax(1), atol=1e-5)


def test_a_reader_whose_tokenizer_gives_token_types():
    inputs, ids, logits = expected("distilbert-reader")
    reader = load_victim(FIXTURES / "distilbert-reader", no_answer=False)
    (row,) = reader.features(*inputs[2], textattack_probe.squad.Answers(()))
    starts = reader.model(torch.tensor([row["input_ids"]])).start_logits[0]
    assert (row["input_ids"], starts.tolist()) == (ids[2], pytest.approx(logits[2], abs=1e-4))
    assert reader([inputs[2]])[0].answer in inputs[2][1]


@only_on_4
@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("llama", {"attention_softcap": 30.0}, "would ignore 'attention_softcap'"),
        ("llama", {"rope_parameters": {"full_attention": {"rope_theta": 5.0}}}, "would ignore 'rope_parameters'"),
        ("modernbert", {"layer_types": ["sliding_attention", "full_attention", "full_attention"]}, "'layer_types'"),
    ],
)
def test_what_cannot_be_translated_is_refused(tmp_path, name, changes, message):
    folder = shutil.copytree(FIXTURES / name, tmp_path / name)
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))
    with pytest.raises(ProbeError, match=message):
        load_victim(folder)


def test_the_refusal_of_an_unknown_family_gives_the_line_for_version_5(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "llama9"}')
    with pytest.raises(
        ProbeError, match=r"'llama9'.*`pip install --upgrade transformers sentence-transformers datasets`"
    ):
        load_victim(tmp_path)


@only_on_5
@pytest.mark.parametrize(("family", "changes"), NEW_FAMILIES.items())
def test_a_family_that_only_version_5_has_is_checked(family, changes, tmp_path):
    tokenizer = tiny_tokenizer("wordpiece", 64)
    model = tiny_network(family, tokenizer, **changes)
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    texts = ["a warm funny film", "the plot drags on and on"]
    with torch.no_grad():
        logits = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in texts])
    assert torch.allclose(load_victim(tmp_path)(texts), logits.double().softmax(1), atol=1e-5)
    summary = textattack_probe.check(tmp_path, texts, threats=["typos:1"]).summary
    assert (summary.errors, summary.complete, summary.threats["typos:1"].undecided) == (0, True, 0)


def test_keys_left_over_from_training_are_no_reason_to_refuse(tmp_path):
    folder = shutil.copytree(FIXTURES / "distilbert", tmp_path / "model")
    leftovers = {"output_past": True, "tie_weights_": True, "finetuning_task": "sst-2"}
    # Sentence Transformers writes these into a cross-encoder, such as ms-marco-MiniLM.
    identity = "torch.nn.modules.linear.Identity"
    leftovers |= {
        "sbert_ce_default_activation_function": identity,
        "sentence_transformers": {"activation_fn": identity},
    }
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | leftovers))
    assert torch.equal(load_victim(folder)(["a film"]), load_victim(FIXTURES / "distilbert")(["a film"]))


@only_on_4
def test_one_that_version_4_has_loaded_by_itself_is_refused():
    model = transformers.AutoModelForSequenceClassification.from_pretrained(FIXTURES / "llama")
    with pytest.raises(ProbeError, match="without its rope_parameters"):
        load_victim((model, load_victim(FIXTURES / "llama").tokenizer))


def test_the_stock_command_opens_one_for_our_recipes(stock, reviews):
    options = "--model-from-huggingface", FIXTURES / "llama", "--dataset-from-file", reviews, "-n", 1
    assert "Number of successful attacks" in stock("attack", "--recipe", "probe-char^max_candidates=2", *options).out
