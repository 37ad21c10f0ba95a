"""Results as the page shows them: texts cut into pieces that are plain, edited or warm."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from textattack_probe.audit.records import ANSWER_PROBABILITY, Result
from textattack_probe.audit.store import Run
from textattack_probe.labels import abstain_class
from textattack_probe.text.changes import find_changes
from textattack_probe.text.passages import added_span
from textattack_probe.text.spans import Span
from textattack_probe.utils.seeding import derive_seed

MOST_SHOWN = 400
_LONGEST_SHOWN = 4000
_AROUND_AN_EDIT = 200


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    edited: bool = False
    heat: float = 0.0


@dataclass(frozen=True, slots=True)
class Shown:
    """`lines` are a caption with its pieces."""

    result: Result
    verdict: str
    truth: str
    before: str
    after: str
    lines: list[tuple[str, list[Piece]]]


def shown_examples(run: Run) -> list[Shown]:
    """A random choice of whole examples, so that the page stays small and flatters nobody. Successes come first."""
    chosen = heapq.nsmallest(MOST_SHOWN, run.results(), key=lambda r: (derive_seed(0, r.id), r.id, r.attack))
    chosen.sort(key=lambda result: ("succeeded", "error", "failed", "skipped").index(result.status))
    return [_shown(result, run.plan.labels) for result in chosen]


def _shown(result: Result, labels: list[str] | None) -> Shown:
    def name(output: Any) -> str:
        if labels and isinstance(output, int):
            return labels[output] if output < len(labels) else str(output)
        return "" if output is None else output or "(no answer)"

    truth = name(result.truth) if labels else " / ".join(dict.fromkeys(result.truth["text"])) or "(no answer)"
    changes = find_changes(result.original, result.perturbed)
    on_perturbed = result.heat_kind == ANSWER_PROBABILITY
    lines = []
    for column, old in result.original.items():
        new = result.perturbed[column]
        heat = [(Span(column, start, end), weight) for where, start, end, weight in result.heat if where == column]
        own = [change for change in changes if change.old_span.column == column]
        caption = column.capitalize() if len(result.original) > 1 else "Original"
        if not labels and (added := added_span(old, new)):
            lines.append((caption, _pieces(new, [Span(column, *added)], heat if on_perturbed else [])))
            continue
        lines.append((caption, _pieces(old, [c.old_span for c in own], [] if on_perturbed and own else heat)))
        if own:
            lines.append(("Attacked", _pieces(new, [c.new_span for c in own], heat if on_perturbed else [])))
    return Shown(result, _verdict(result, labels), truth, name(result.clean_output), name(result.output), lines)


def _verdict(result: Result, labels: list[str] | None) -> str:
    if result.status in ("skipped", "error"):
        return "not attacked" if result.status == "skipped" else "error"
    if result.output == abstain_class(labels):
        return "made to abstain" if result.status == "succeeded" else "abstained"
    if result.status == "succeeded":
        return "fooled"
    return "certified" if result.certified else "held" if result.worst_score == result.clean_score else "partly fooled"


def _pieces(text: str, edits: Sequence[Span], heat: Sequence[tuple[Span, float]]) -> list[Piece]:
    spans = [*edits, *(span for span, _ in heat)]
    cuts = sorted({0, len(text), *(span.start for span in spans), *(span.end for span in spans)})
    pieces = []
    for start, end in pairwise(cuts):
        edited = any(span.start <= start < span.end for span in edits)
        weight = next((float(weight) for span, weight in heat if span.start <= start < span.end), 0.0)
        words = text[start:end]
        if len(text) > _LONGEST_SHOWN and len(words) > 3 * _AROUND_AN_EDIT:
            words = f"{words[:_AROUND_AN_EDIT]} […] {words[-_AROUND_AN_EDIT:]}"
        pieces.append(Piece(words, edited, weight))
    return pieces
