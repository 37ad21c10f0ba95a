"""What every recipe promises, and the results that release 0.1.0 gave.

released-results.json was written by that release and must never be regenerated. A new recipe adds its own entry.
"""

import json
import math
import pkgutil
import re
from pathlib import Path

import pytest
import textattack

from textattack_probe import load_dataset, load_victim, register
from textattack_probe.plugin.tables import RECIPES
from textattack_probe.rewordings.kinds import KINDS
from textattack_probe.tasks.components import class_names
from textattack_probe.victims.reader import Prediction

RELEASED = Path(__file__).with_name("released-results.json")
# A stored network, since training a tokenizer does not give the same vocabulary twice.
TINY_BERT = Path(__file__).parents[1] / "defenses/format-1/stack/undefended"
BUDGET = 300
HEAD_START = 1.8  # for one class, without which almost any edit flips a random network
# Their sentences or their searches changed in 0.3.0, and so did the others' candidates unless profanity is allowed.
REWRITTEN = ["add-sent", "add-one-sent", "add-sent-mod", "add-sent-diverse", "add-any-guided", "probe-min-edit"]
NEEDS_HELPERS = {"probe-word", "probe-word-pos"}


def overlap_reader(pairs):
    """Answers with the words that have most of the question's words near them, and are not among those."""
    predictions = []
    for question, context in pairs:
        asked, words = set(re.findall(r"\w+", question.lower())), re.findall(r"\w+", context)
        near = [sum(other.lower() in asked for other in words[max(0, n - 5) : n + 3]) for n in range(len(words))]
        weights = [
            (word, math.exp(near[n] + 3 * (word.istitle() or word.isdigit()) + n / 100))
            for n, word in enumerate(words)
            if word.lower() not in asked
        ]
        total = sum(weight for _, weight in weights)
        predictions.append(Prediction.pooled([(word, weight / total) for word, weight in weights]))
    return predictions


def victim_and_examples(name):
    """The truth is the model's own answer, so that every example is attacked."""
    if name.startswith("probe"):
        victim = load_victim(TINY_BERT)
        texts = [example.texts[0][:48] for example in load_dataset("sample-reviews").examples[:4]]
        victim.model.classifier.bias.data[1] += HEAD_START
        return victim, [({"text": text}, int(victim([text]).argmax())) for text in texts]
    pairs = json.loads(RELEASED.with_name("released-questions.json").read_text())
    rows = [({"question": q, "context": c}, [overlap_reader([(q, c)])[0].answer]) for q, c in pairs]
    return load_victim(overlap_reader, task="question-answering"), rows


def results_of(name, order=list, **options):
    register()
    victim, examples = victim_and_examples(name)
    attack = pkgutil.resolve_name(textattack.attack_args.ATTACK_RECIPE_NAMES[name]).build(victim, **options)
    attack.goal_function.query_budget = BUDGET
    assert isinstance(attack, textattack.Attack)
    results = []
    for columns, truth in order(examples):
        result = attack.attack(columns, truth)
        after = result.perturbed_result
        text = after.attacked_text.tokenizer_input
        (fresh,) = victim([text])
        assert after.output == (fresh.answer if isinstance(fresh, Prediction) else int(fresh.argmax()))
        assert result.num_queries <= BUDGET
        results.append([type(result).__name__, after.attacked_text.text, after.output, result.num_queries])
    return list(order(results))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in NEEDS_HELPERS))
        for name in RECIPES
        if name not in (*REWRITTEN, *class_names("recipes"))
    ],
)
def test_a_recipe_gives_its_released_results_in_any_order(name):
    options = {"allow_profanity": True} if name in ("probe-char", *NEEDS_HELPERS) else {}
    if name == "probe-rephrase":
        options = {"kinds": [kind for kind in KINDS if kind != "synonyms"]}
    if name == "probe-trigger":
        options = {"data": [f"film {n}" for n in range(8)], "num_words": 1}
    assert results_of(name, reversed, **options) == json.loads(RELEASED.read_text())[name]


@pytest.mark.slow
@pytest.mark.parametrize("name", REWRITTEN)
def test_a_rewritten_recipe_gives_the_same_results_in_any_order(name):
    results, released = results_of(name), json.loads(RELEASED.read_text())[name]
    assert results == results_of(name, reversed)
    assert all(new[3] > 1 for new, old in zip(results, released, strict=True) if old[3] > 1)
