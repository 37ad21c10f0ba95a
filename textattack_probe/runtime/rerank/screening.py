"""Takes the statements that look like distractors out of a passage."""

import json
from functools import reduce
from importlib.resources import files
from itertools import islice

from .signs import Statement, statements

# Log-odds for one unit of each sign. scripts/fit_rerank.py writes the file.
_WEIGHTS: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
# The cap on the work for one passage. What lies beyond it stays as it is.
MOST_CHARACTERS, MOST_STATEMENTS, MOST_REMOVALS = 100_000, 20_000, 8


def suspicion(statement: Statement) -> float:
    """Return the log-odds that it is a distractor. Above 0 it is removed."""
    return sum(_WEIGHTS[name] * value for name, value in statement.signs.items())


def removals(question: str, context: str) -> list[tuple[int, int]]:
    """Return the offsets to cut out, each in the text that the cuts before it leave.

    A distractor makes the true statement look less at home too, so the rest is judged anew after each cut.
    """
    cuts: list[tuple[int, int]] = []
    context, left = context[:MOST_CHARACTERS], MOST_STATEMENTS
    while left and len(cuts) < MOST_REMOVALS:
        judged = list(islice(statements(question, context), left))
        left -= len(judged)
        suspects = sorted((one for one in judged if suspicion(one) > 0), key=suspicion, reverse=True)
        if not suspects:
            break
        # A distractor also makes the whole sentence suspect to which it is joined.
        worst = reduce(lambda chosen, one: one if one.is_part_of(chosen) else chosen, suspects)
        cut = worst.sentence.extent(worst.run, context)
        context = without(context, [cut])
        if not any(map(str.isalnum, context)):  # A distractor is added to something.
            break
        cuts.append(cut)
    return cuts


def without(context: str, cuts: list[tuple[int, int]]) -> str:
    for start, end in cuts:
        context = context[:start] + context[end:]
    return context
