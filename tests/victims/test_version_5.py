"""The fixtures were saved by Transformers 5, through scripts/save_version_5_fixtures.py."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers

import textattack_probe
from textattack_probe import ProbeError, load_victim

FIXTURES = Path(__file__).with_name("version-5")
CLASSIFIERS = ["bert", "distilbert", "gemma3", "gpt-neox", "llama", "modernbert", "roberta"]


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


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("llama", {"attention_softcap": 30.0}, "would ignore 'attention_softcap'"),
        ("llama", {"rope_parameters": {"full_attention": {"rope_theta": 5.0}}}, "would ignore 'rope_parameters'"),
        ("modernbert", {"layer_types": ["sliding_attention", "full_attention", "full_attention"]}, "'layer_types'"),
        ("llama", {"model_type": "llama9"}, "model_type 'llama9', which Transformers 4"),
    ],
)
def test_what_cannot_be_translated_is_refused(tmp_path, name, changes, message):
    folder = shutil.copytree(FIXTURES / name, tmp_path / name)
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))
    with pytest.raises(ProbeError, match=message):
        load_victim(folder)


def test_keys_left_over_from_training_are_no_reason_to_refuse(tmp_path):
    folder = shutil.copytree(FIXTURES / "distilbert", tmp_path / "model")
    leftovers = {"output_past": True, "tie_weights_": True, "finetuning_task": "sst-2"}
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | leftovers))
    assert torch.equal(load_victim(folder)(["a film"]), load_victim(FIXTURES / "distilbert")(["a film"]))


def test_one_that_version_4_has_loaded_by_itself_is_refused():
    model = transformers.AutoModelForSequenceClassification.from_pretrained(FIXTURES / "llama")
    with pytest.raises(ProbeError, match="without its rope_parameters"):
        load_victim((model, load_victim(FIXTURES / "llama").tokenizer))


def test_the_stock_command_opens_one_for_our_recipes(stock, reviews):
    options = "--model-from-huggingface", FIXTURES / "llama", "--dataset-from-file", reviews, "-n", 1
    assert "Number of successful attacks" in stock("attack", "--recipe", "probe-char^max_candidates=2", *options).out
