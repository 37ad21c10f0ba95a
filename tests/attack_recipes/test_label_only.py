import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

import textattack_probe
from tests import toys
from textattack_probe.attack_recipes import ProbeLabelOnly
from textattack_probe.search_methods.group_testing import GroupTest

TEXT = "a great cast and a lovely score carry this long and rather superb adaptation through its closing hour"


def counting(function, asked):
    def model(texts):
        asked.extend(texts)
        return function(texts)

    return model


def test_it_finds_the_three_words_that_each_hold_the_answer_alone():
    result = ProbeLabelOnly.build(counting(toys.numbers_only, asked := [])).attack(TEXT, 1)
    assert set(TEXT.split()) - set(result.perturbed_text().split()) == {"great", "lovely", "superb"}
    assert Levenshtein.distance(TEXT, result.perturbed_text()) == 3
    assert len(asked) <= 100


def test_a_success_with_too_many_edits_is_none():
    result = ProbeLabelOnly.build(counting(toys.numbers_only, asked := []), max_edits=2, effort=50).attack(TEXT, 1)
    assert (type(result).__name__, result.perturbed_text(), len(asked)) == ("FailedAttackResult", TEXT, 50)
    assert 0 in toys.numbers_only(asked)


def test_needless_edits_are_taken_back():
    text = "a great cast carries this long adaptation"
    assert Levenshtein.distance(text, ProbeLabelOnly.build(toys.numbers_only).attack(text, 1).perturbed_text()) == 1


def test_a_protected_column_is_never_sent_changed():
    attack = ProbeLabelOnly.build(counting(toys.numbers_only, asked := []), protect="premise", effort=20)
    attack.attack({"premise": "a great film", "hypothesis": "a lovely film"}, 1)
    assert ({pair[0] for pair in asked}, len(asked)) == ({"a great film"}, 20)


@pytest.mark.parametrize("text", ["", "?!"])
def test_a_text_without_words_is_not_covered(text):
    assert not ProbeLabelOnly.build(toys.numbers_only).attack(text, 0).search.covered


def test_the_model_learns_which_word_did_it():
    model = GroupTest([0, 0, 1, 1, 2, 2], [1, 1, 1], np.random.default_rng(0))
    for edits, changed in [((0, 2), True), ((3, 4), True), ((1, 5), False)]:
        model.record(edits, changed=changed)
    assert model.draw(0)[0] in (2, 3)


@pytest.mark.parametrize(("model", "first"), [(toys.numbers_only, "label-only"), (toys.keywords, "bandit")])
def test_a_check_uses_it_only_where_there_are_no_scores(model, first):
    run = textattack_probe.check(model, [("a great cast", 1), ("a superb cast", 1)], threats="typos:1")
    assert run.summary.threats["typos:1"].broken_by == {first: 2}
