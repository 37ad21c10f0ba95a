"""Rewritten parts of a text, and the way back from the new text to the old."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Correction:
    """What to read at `text[start:end]`, and what else it could be, each with its plausibility."""

    start: int
    end: int
    best: str
    rivals: tuple[tuple[str, float], ...] = ()


def rewrite(text: str, corrections: Sequence[Correction]) -> str:
    pieces, position = [], 0
    for correction in corrections:
        pieces += [text[position : correction.start], correction.best]
        position = correction.end
    return "".join([*pieces, text[position:]])


def source_position(position: int, corrections: Sequence[Correction], *, end: bool) -> int:
    """Where a place in the rewritten text came from. One inside a rewritten word goes to that word's start or end."""
    growth = 0
    for correction in corrections:
        if position <= correction.start + growth:
            break
        if position < correction.start + growth + len(correction.best):
            return correction.end if end else correction.start
        growth += _growth(correction)
    return position - growth


def composed(text: str, first: Sequence[Correction], second: Sequence[Correction]) -> list[Correction]:
    """Corrections of `text` that do the work of `first`, and then of `second` on the result."""
    if not first or not second:
        return [*first, *second]
    # Each as a span of the text between the two steps, with how much the first step and the second add there.
    spans, growth = [(one.start, one.end, 0, _growth(one)) for one in second], 0
    for one in first:
        spans.append((one.start + growth, one.start + growth + len(one.best), _growth(one), 0))
        growth += _growth(one)
    merged: list[tuple[int, int, int, int]] = []
    for start, end, earlier, later in sorted(spans):
        if merged and start <= merged[-1][1]:
            last = merged.pop()
            start, end, earlier, later = last[0], max(end, last[1]), earlier + last[2], later + last[3]
        merged.append((start, end, earlier, later))
    final, corrections, added_first, added_second = rewrite(rewrite(text, first), second), [], 0, 0
    for start, end, earlier, later in merged:
        new = final[start + added_second : end + added_second + later]
        corrections.append(Correction(start - added_first, end - added_first - earlier, new))
        added_first, added_second = added_first + earlier, added_second + later
    return corrections


def _growth(correction: Correction) -> int:
    return len(correction.best) - (correction.end - correction.start)
