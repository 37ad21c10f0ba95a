"""Importance that needs only the model's answers."""

import math
from collections.abc import Sequence

from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText

from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.text.spans import Span
from textattack_probe.utils.seeding import seeded


def leave_one_out(goal: GoalFunction, text: AttackedText, words: Sequence[Span]) -> list[float]:
    """The goal's score with each word deleted.

    It spends at most half of the queries that are left, so that the attack gets some. Words beyond that come last.
    """
    affordable = int(min(len(words), (goal.query_budget - goal.num_queries) / 2))
    scores: list[float] = []
    for start in range(0, affordable, goal.batch_size):
        batch = words[start : min(start + goal.batch_size, affordable)]
        results, _ = goal.get_results([apply_edit(text, _deletion(text, word).replace("")) for word in batch])
        scores += [result.score for result in results]
    return scores + [-math.inf] * (len(words) - len(scores))


def _deletion(text: AttackedText, word: Span) -> Span:
    """The word with one space beside it: a doubled space is a token of its own to a BPE tokenizer."""
    column = columns_of(text)[word.column]
    if column[word.start - 1 : word.start] == " ":
        return Span(word.column, word.start - 1, word.end)
    return Span(word.column, word.start, word.end + (column[word.end : word.end + 1] == " "))


def random_importance(text: AttackedText, words: Sequence[Span], seed: int) -> list[float]:
    generator = seeded(seed, text.text)
    return [generator.random() for _ in words]
