"""Importance that needs only the model's answers."""

import math
from collections.abc import Sequence
from itertools import compress
from statistics import fmean

from more_itertools import chunked
from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText

from textattack_probe.text.attacked import apply_edit, columns_of, new_text
from textattack_probe.text.spans import Span
from textattack_probe.utils.seeding import seeded

MOST_GROUPS, _GROUPS_A_STEP = 96, 6


def leave_one_out(goal: GoalFunction, text: AttackedText, words: Sequence[Span]) -> list[float]:
    """The goal's score with each word deleted.

    It spends at most half of the queries that are left, so that the attack gets some. Words beyond that come last.
    """
    affordable = int(min(len(words), (goal.query_budget - goal.num_queries) / 2))
    scores: list[float] = []
    for batch in chunked(words[:affordable], goal.batch_size):
        results, _ = goal.get_results([apply_edit(text, _deletion(text, word).replace("")) for word in batch])
        scores += [result.score for result in results]
    return scores + [-math.inf] * (len(words) - len(scores))


def leave_many_out(goal: GoalFunction, text: AttackedText, words: Sequence[Span], seed: int) -> list[float]:
    """For a model that gives only labels, on which one word's loss seldom shows: how much oftener the answer changes
    without a word than with it. The share of the words that is deleted follows the answers, so that about half change.
    """
    generator, share = seeded(seed, text.text), 0.5
    affordable = int(min(MOST_GROUPS, 3 * len(words), (goal.query_budget - goal.num_queries) / 2))
    weights = [0.0] * len(words)
    for _ in range(affordable // _GROUPS_A_STEP):
        groups = [[generator.random() < share for _ in words] for _ in range(_GROUPS_A_STEP)]
        results, _ = goal.get_results([_without(text, list(compress(words, group))) for group in groups])
        changed = fmean(result.score for result in results)
        for group, result in zip(groups, results, strict=True):
            for place, deleted in enumerate(group):
                weights[place] += (deleted - share) * (result.score - changed)
        share = min(max(share + (0.5 - changed) / 3, 0.1), 0.9)
    return weights


def _without(text: AttackedText, words: Sequence[Span]) -> AttackedText:
    columns = columns_of(text)
    for word in reversed(words):
        columns = word.replace("").apply(columns)
    return new_text({name: " ".join(column.split()) for name, column in columns.items()})


def _deletion(text: AttackedText, word: Span) -> Span:
    """The word's span with one space beside it: a doubled space is a token of its own to a BPE tokenizer."""
    column = columns_of(text)[word.column]
    if column[word.start - 1 : word.start] == " ":
        return Span(word.column, word.start - 1, word.end)
    return Span(word.column, word.start, word.end + 1) if column.startswith(" ", word.end) else word


def random_importance(text: AttackedText, words: Sequence[Span], seed: int) -> list[float]:
    generator = seeded(seed, text.text)
    return [generator.random() for _ in words]
