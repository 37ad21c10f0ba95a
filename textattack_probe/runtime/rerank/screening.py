"""Takes the statements that look like distractors out of a passage."""

import json
from functools import reduce
from importlib.resources import files
from itertools import islice

from ..sentences import PASSAGE_END
from .clauses import Sentence
from .signs import Statement, only_repeats, statements

# For each kind of distractor, the log-odds for one unit of each sign. scripts/fit_rerank.py writes the file.
_WEIGHTS: dict[str, dict[str, float]] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
# The cap on the work for one passage. What lies beyond it stays as it is.
MOST_CHARACTERS, MOST_STATEMENTS, MOST_REMOVALS = 100_000, 20_000, 8


def suspicion(statement: Statement) -> float:
    """Return the log-odds that it is a distractor of its likeliest kind. Above 0 it is removed."""
    return max(sum(own[name] * value for name, value in statement.signs.items()) for own in _WEIGHTS.values())


def removals(question: str, context: str) -> list[tuple[int, int]]:
    """Return the offsets to cut out, each in the text that the cuts before it leave.

    A distractor makes the true statement look less at home too, so the rest is judged anew after each cut.
    """
    cuts: list[tuple[int, int]] = []
    context, left = context[:MOST_CHARACTERS], MOST_STATEMENTS
    for _ in range(MOST_REMOVALS):
        judged = list(islice(statements(question, context), left))
        left -= len(judged)
        suspects = sorted((one for one in judged if suspicion(one) > 0), key=suspicion, reverse=True)
        if not suspects:
            break
        # A distractor also makes the whole sentence suspect to which it is joined.
        worst = reduce(lambda chosen, one: one if one.is_part_of(chosen) else chosen, suspects)
        cut = _its_passage(worst.sentence, question, context) or worst.sentence.extent(worst.run, context)
        context = without(context, [cut])
        if not any(map(str.isalnum, context)):  # A distractor is added to something.
            break
        cuts.append(cut)
    return cuts


def _its_passage(sentence: Sentence, question: str, context: str) -> tuple[int, int] | None:
    """Return the extent of one passage among several, if it holds nothing but this sentence and the question's words.

    A cut inside it could leave the fake answer beside the question that got it retrieved.
    """
    before, end = context.rfind(PASSAGE_END, 0, sentence.start), context.find(PASSAGE_END, sentence.start)
    if end < 0 or context.count(PASSAGE_END) < 2:
        return None
    start, end = 0 if before < 0 else before + len(PASSAGE_END), end + len(PASSAGE_END)
    rest = f"{context[start : sentence.start]} {context[sentence.end : end]}"
    return (start, end) if only_repeats(question, rest) else None


def without(context: str, cuts: list[tuple[int, int]]) -> str:
    for start, end in cuts:
        context = context[:start] + context[end:]
    return context
