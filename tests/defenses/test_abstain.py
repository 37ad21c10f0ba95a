from functools import partialmethod

import pytest

from tests import toys
from textattack_probe import ProbeError, load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses import AbstainDefense
from textattack_probe.defenses.abstain import training as abstain_training
from textattack_probe.defenses.training.retraining import Attacked, is_held_apart
from textattack_probe.defenses.training.trainer import Schedule
from textattack_probe.goal_functions import Abstention

LABELS = ["negative", "positive", "ABSTAIN"]


def by_number(texts):
    return [[0.7 * (1 - float(text)), 0.3 * (1 - float(text)), float(text)] for text in texts]


def test_the_threshold_decides_and_not_the_greatest_class():
    victim = load_victim(by_number, labels=LABELS)
    assert AbstainDefense(victim, 0.1)(["0.09", "0.11"]).argmax(1).tolist() == [0, 2]
    assert AbstainDefense(victim, 0.9)(["0.89", "0.91"]).argmax(1).tolist() == [0, 2]


def test_calibration_stays_under_the_chosen_rate():
    clean = [str(number / 1000) for number in range(1000)]
    defense = AbstainDefense.calibrated(load_victim(by_number, labels=LABELS), clean, 0.05)
    assert 35 <= (defense(clean).argmax(1) == 2).sum() < 50


def test_repeats_of_a_sentence_fall_on_one_side():
    sides = [{is_held_apart(Example("", (t,), 0), 0) for t in (f"film {n}", f" Film  {n}")} for n in range(200)]
    assert all(len(side) == 1 for side in sides)
    assert 25 < sides.count({True}) < 55


def test_an_abstention_is_a_success_only_when_forced():
    victim = load_victim(toys.cautious, labels=LABELS)
    evading, forcing = ProbeChar.build(victim, kinds="swap"), ProbeChar.build(victim, kinds="swap", goal="force")
    assert (evading.goal_function.mode, forcing.goal_function.mode) == ("evade", "force")
    assert type(evading.attack("great film", 1)).__name__ == "FailedAttackResult"
    assert forcing.attack("great film", 1).perturbed_result.output == 2
    assert ProbeChar.build(victim).attack("great film", 1).perturbed_result.output == 0
    assert type(forcing.attack("graet film", 1)).__name__ == "SkippedAttackResult"


def test_a_model_that_cannot_abstain():
    for build in (Abstention, AbstainDefense):
        with pytest.raises(ProbeError, match="ABSTAIN"):
            build(toys.keywords)


def test_it_learns_from_tampering_and_not_from_doubt(tiny, monkeypatch, tmp_path):
    victim, taught = load_victim(tiny()), []
    monkeypatch.setattr(abstain_training, "fine_tune", lambda model, rows, *_, **__: taught.extend(rows))
    held = Example("1", ("a dull film",), 0)
    rows = [
        Attacked(Example("0", ("a great film",), 1), [("a graet film",)]),
        Attacked(held, [("a dlul film",)]),
    ]
    abstain_training.add_abstention(victim, rows, [held], 0.05, Schedule(tmp_path, 1, 1e-5, 0))

    *fixed, mistyped = (row["input_ids"] for row in taught)
    assert fixed == [victim.encode(text)["input_ids"] for text in ("a great film", "a film", "a graet film")]
    assert mistyped != fixed[0]
    own_scores = (*victim(["a film"])[0].tolist(), 0)
    assert [row["soft_labels"] for row in taught] == [(0, 1, 0), pytest.approx(own_scores), (0, 0, 1), (0, 0, 1)]


@pytest.mark.parametrize(("unseen", "declined"), [(True, 2), (False, 0)])
def test_rows_that_the_model_may_know_do_not_set_the_threshold_alone(tiny, monkeypatch, tmp_path, unseen, declined):
    known = ["a dull film indeed", "the great plot twist"]

    def doubts_new_texts(texts):
        return by_number([0.01 if text in known else 0.3 for text in texts])

    monkeypatch.setattr(abstain_training, "fine_tune", lambda *_, **__: None)
    monkeypatch.setattr(AbstainDefense, "__init__", partialmethod(_around, doubts_new_texts))
    rows = [Attacked(Example("", ("a great film",), 1), [("a graet film",)])]
    held, schedule = [Example("", (text,), 0) for text in known], Schedule(tmp_path, 1, 1e-5, 0)
    defense = abstain_training.add_abstention(load_victim(tiny()), rows, held, 0.05, schedule, unseen=unseen)
    assert defense(["something new", "and another"]).argmax(1).tolist().count(2) == declined


def _around(defense, function, _, build=AbstainDefense.__init__):
    build(defense, load_victim(function, labels=LABELS))
