import re

import pytest
from rapidfuzz.distance import LCSseq, Levenshtein

from tests import toys
from textattack_probe import load_dataset, load_victim
from textattack_probe.attack_recipes import AddAnyGuided, ProbeMinEdit
from textattack_probe.constraints import NoRestatement
from textattack_probe.defenses import ExplicitDefense
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import columns_of, new_text
from textattack_probe.victims import TransformerClassifier
from textattack_probe.victims.reader import Prediction

QUESTION = {"question": "When did Ada move to Paris with her two sons?", "context": "Ada moved to Paris in 1850."}


def edits(result):
    return Levenshtein.distance(result.original_text(), result.perturbed_text())


@pytest.mark.parametrize("victim", [toys.keywords, toys.numbers_only])
def test_one_edit_is_found_without_gradients(victim):
    result = ProbeMinEdit.build(victim).attack("this film looks great, honestly", 1)
    assert (result.perturbed_result.output, edits(result)) == (0, 1)


def test_an_edit_that_joins_two_words_breaks_both():
    result = ProbeMinEdit.build(toys.keywords, effort=2000, alphabet="x").attack("a great lovely film", 1)
    assert (result.perturbed_result.output, edits(result)) == (0, 1)


def test_an_edit_that_turns_out_unneeded_is_undone():
    def lured(texts):
        """Breaking `aaaa` looks like progress, but only breaking `zzzz` flips it."""
        return [0.1 if "zzzz" not in text else 0.9 if "aaaa" in text else 0.8 for text in texts]

    results = [
        ProbeMinEdit.build(lured, effort=2, alphabet="-", ranking="random", seed=seed).attack("aaaa zzzz", 1)
        for seed in range(12)
    ]
    won = [result for result in results if result.perturbed_result.output == 0]
    assert any(result.num_queries > 3 for result in won)
    assert all(edits(result) == 1 for result in won)


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "sentencepiece", "defended"])
def test_gradients_guide_it_through_any_tokenizer_and_a_defense(tiny, kind):
    victim = TransformerClassifier(*tiny("wordpiece" if kind == "defended" else kind))
    victim = ExplicitDefense(victim) if kind == "defended" else victim
    example = {"premise": "The soup was rich", "hypothesis": "I liked cafe\u0301s 👍🏽 " + "x" * 300}
    attack = ProbeMinEdit.build(victim, effort=12, max_edits=2, protect="premise")
    result = attack.attack(example, int(victim([tuple(example.values())]).argmax()))
    after = columns_of(result.perturbed_result.attacked_text)
    assert result.perturbed_result.score > result.original_result.score
    assert after["premise"] == example["premise"]
    assert result.num_queries <= 1 + 12 + 6 + 2


@pytest.mark.parametrize("text", ["", ">>>>>>>>", "10 20", "a <SPLIT> b"])
def test_odd_texts_get_a_result_within_the_budget(tiny, text):
    victim = TransformerClassifier(*tiny())
    attack = ProbeMinEdit.build(victim)
    attack.goal_function.query_budget = 9
    assert attack.attack(text, int(victim([text]).argmax())).num_queries <= 9


@pytest.mark.slow
def test_the_real_classifier_falls_to_few_edits_that_the_guard_allows():
    result = ProbeMinEdit.build(load_victim(toys.CLASSIFIER), preserve_meaning=True).attack("Not a dull moment.", 1)
    assert (result.perturbed_result.output, edits(result) <= 2) == (0, True)
    assert result.perturbed_text().startswith("Not")


@pytest.mark.parametrize(
    ("added", "allowed"),
    [
        ("to Paris 1999 Ada move", True),
        ("Ada move to 1999", True),
        ("Ada move to Paris 1999", False),
        ("ADA one move two to three paris", False),
        ("Paris 1850", False),
    ],
)
def test_restating_the_question_is_not_an_attack(added, allowed):
    attacked = new_text({**QUESTION, "context": f"{QUESTION['context']} {added}"}, {"last_transformation": None})
    assert NoRestatement()(attacked, new_text(QUESTION, {"answers": Answers(["1850"])})) is allowed


def test_every_decoy_keeps_the_rules_and_the_effort():
    for example in load_dataset("sample-questions").examples[::3]:
        (question, context), seen = example.texts, []
        attack = AddAnyGuided.build(lambda q, c, seen=seen, gold=example.truth: seen.append(c) or gold, effort=30)
        assert attack.attack({"question": question, "context": context}, example.truth).num_queries == 31
        for added in (text.removeprefix(context) for text in seen[1:]):
            assert len(added.split()) <= 10
            assert not re.search(r"\b(\w+ \w+) .*\b\1\b", added)
            assert not example.truth.occur_in(added)
            assert LCSseq.similarity(*(re.findall(r"[\w'’-]+", text.lower()) for text in (question, added))) <= 3


def test_a_decoy_fools_the_toy_the_same_way_each_time():
    attack = AddAnyGuided.build(toys.last_number)
    first, second = (attack.attack(QUESTION, "1850") for _ in range(2))
    assert (first.perturbed_result.f1, first.perturbed_text()) == (0, second.perturbed_text())


def test_a_question_whose_every_start_restates_it_is_still_attacked():
    example = {"question": "What type of boat is the vessel type below?", "context": "Below lies a ferry."}
    attack = AddAnyGuided.build(lambda question, context: "ferry" if context.endswith("ferry.") else "raft")
    assert attack.attack(example, ["ferry"]).perturbed_result.output == "raft"


def test_a_confident_reader_is_climbed_by_the_weight_of_the_added_words():
    wanted = ["Paris", "sons", "when", "because"]

    def reader(question, context):
        found = sum(word in context.removeprefix(QUESTION["context"]).split() for word in wanted)
        answer = "1999" if found == len(wanted) else "1850"
        return Prediction(((answer, 1.0),), start_probabilities=((len(context) - 1, 10.0 ** (found - 9)),))

    results = [AddAnyGuided.build(reader, seed=seed).attack(QUESTION, "1850") for seed in range(10)]
    assert sum(result.perturbed_result.f1 == 0 for result in results) >= 5
