"""Transformers loads a tagger's head into a classifier without a word. Such a model is never run."""

import json
import re
from pathlib import Path

import pytest
import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

from textattack_probe import ProbeError, load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.models.entities import EntityTagger

TAGS = ("O", "B-PER", "I-PER")
REFUSAL = "was trained for token classification|This model is a tagger, and a classifier is needed"


@pytest.fixture(scope="module")
def tagger(tiny_folder):
    # This family's tagger has every weight that its classifier has, except for the pooler.
    folder = Path(tiny_folder(labels=TAGS))
    change(folder, architectures=["BertForTokenClassification"])
    return str(folder)


def change(folder, **values):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | values))


def as_pair(folder):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


@pytest.mark.parametrize(
    "opened",
    [
        str,
        as_pair,
        lambda folder: HuggingFaceModelWrapper(*as_pair(folder)),
        lambda folder: transformers.pipeline("text-classification", folder),
        lambda folder: transformers.pipeline("text-classification", folder, padding="max_length"),
    ],
)
def test_a_tagger_is_refused_however_it_is_given(tagger, opened):
    with pytest.raises(ProbeError, match=REFUSAL):
        ProbeChar.build(load_victim(opened(tagger)))


@pytest.mark.parametrize(
    ("labels", "saved_as", "message"),
    [
        (TAGS, ["BertNer"], REFUSAL),
        (TAGS, None, REFUSAL),
        (("no", "yes"), ["BertCrfForTokenClassification"], "none is O"),
        (("score",), ["BertForMultipleChoice"], "was trained for multiple choice"),
    ],
)
def test_other_heads_and_other_names(tiny_folder, labels, saved_as, message):
    change(folder := Path(tiny_folder(labels=labels)), architectures=saved_as)
    with pytest.raises(ProbeError, match=message):
        load_victim(folder, multi_label=len(labels) == 1 or None)


def test_a_class_of_the_user_s_that_scores_tokens(tiny):
    model, tokenizer = tiny(head="ForTokenClassification", labels=TAGS)
    model.__class__ = type("Names", (type(model),), {})
    with pytest.raises(ProbeError, match="scores each token"):
        load_victim((model, tokenizer))(["a film"])


def test_a_classifier_is_not_taken_for_the_helper_that_tags_names(tiny_folder):
    with pytest.raises(ProbeError, match="was trained for sequence classification"):
        EntityTagger(tiny_folder())


@pytest.mark.parametrize(
    "attack",
    [
        ["--recipe", "probe-char"],
        ["--goal-function", "misclassification", "--transformation", "typos", "--constraints", "repeat"],
    ],
)
def test_the_stock_command_refuses_it_for_our_parts(stock, tagger, reviews, attack):
    done = stock("attack", *attack, "--model-from-huggingface", tagger, "--dataset-from-file", reviews, "-n", 1)
    assert (done.status, bool(re.search(REFUSAL, done.err))) == (2, True)


def test_a_stock_recipe_runs_as_it_would_without_us_but_is_warned(stock, tagger, reviews, notices):
    options = "--model-from-huggingface", tagger, "--dataset-from-file", reviews, "-n", 1, "--query-budget", 5
    assert stock("attack", "--recipe", "deepwordbug", *options).status == 0
    assert any(re.search(REFUSAL, text) for text in notices)


@pytest.mark.slow
def test_a_tagger_can_be_the_base_that_train_starts_from(cli, tagger, tmp_path):
    assert cli("train", tagger, "sample-reviews", "--out", tmp_path / "model", "--epochs", 0.1).status == 0
    assert load_victim(tmp_path / "model").labels == ["negative", "positive"]


@pytest.mark.slow
def test_the_real_tagger():
    with pytest.raises(ProbeError, match=REFUSAL):
        load_victim("dslim/bert-base-NER", task="classification")
