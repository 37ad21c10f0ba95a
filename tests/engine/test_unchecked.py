"""Which rows of a check's own data a defense may learn from."""

from dataclasses import replace

import pytest

import textattack_probe
from tests import toys
from textattack_probe import ProbeError
from textattack_probe.datasets.load import read_data
from textattack_probe.engine.unchecked import sizes_with_room, unchecked
from textattack_probe.options import DataOptions
from textattack_probe.runs.store import Run


def questions(passages, each):
    rows = [
        {"question": f"What is {n} of {p}?", "context": f"Passage {p} has a long story about 7.", "answers": ["7"]}
        for p in range(passages)
        for n in range(each)
    ]
    return read_data(rows, DataOptions())


@pytest.mark.parametrize(
    ("rows", "checked", "expected"),
    [(500, 200, 200), (260, 200, 200), (220, 200, 120), (60, 60, 30), (23, 23, 10), (22, 22, None)],
)
def test_the_size_of_a_check_that_leaves_enough_rows(rows, checked, expected):
    data = questions(rows, 1)
    assert sizes_with_room(data, list(data.examples)[:checked], []) == (expected and (expected, 0))
    assert sizes_with_room(replace(data, labelled=False), list(data.examples)[:checked], []) is None


def test_a_question_about_a_checked_passage_is_not_learned_from():
    data = questions(3, 4)
    run = Run(textattack_probe.check(toys.last_number, data, threats="noise", n=1, language="en").folder)
    (passage,) = (result.original["context"] for result in run.results())
    spare = unchecked(data.examples, run)
    assert len(spare) == 8 and all(passage not in row.texts for row in spare)


def test_other_rows_are_only_for_a_detector():
    with pytest.raises(ProbeError, match="--other-rows is for a detector"):
        textattack_probe.check(toys.keywords, [("great", 1)], other_rows=5)
