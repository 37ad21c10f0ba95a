"""Results as the page shows them: texts cut into pieces that are plain, edited or warm."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from textattack_probe.metrics.gate import Condition
from textattack_probe.runs.plan import SPECIFICITY, Plan
from textattack_probe.runs.records import ANSWER_PROBABILITY, Reason, Result, State
from textattack_probe.runs.store import Run
from textattack_probe.runtime.invisible import revealed
from textattack_probe.tasks.base import Output
from textattack_probe.text.changes import find_changes
from textattack_probe.text.passages import added_span
from textattack_probe.text.spans import Span
from textattack_probe.utils.seeding import derive_seed

MOST_SHOWN = 400
_TELLING, _MOST_NEWLY_BROKEN = 3, 10
_EASIEST_LENGTH = 60
_LONGEST_SHOWN = 4000
_AROUND_AN_EDIT = 200
_GAPS = {
    Reason.ERROR: "an error",
    Reason.TIME: "out of time",
    Reason.QUERIES: "out of queries",
    Reason.REQUESTS: "out of requests",
    Reason.UNCONFIRMED: "a wrong answer that the model did not repeat",
    Reason.UNTRIED: "nothing to try",
    Reason.IGNORED: "the model ignores the attacked text",
    Reason.DOUBTED: "not attacked, because of the doubt about the model",
    Reason.REJECTED: "its text was rejected in the review",
}


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    edited: bool = False
    heat: float = 0.0


@dataclass(frozen=True, slots=True)
class Shown:
    """`lines` are a caption with its pieces."""

    result: Result
    status: str  # a result's, or `undecided`
    verdict: str
    gap: str
    truth: str
    before: str
    after: str
    lines: list[tuple[str, list[Piece]]]


def shown_examples(run: Run) -> list[Shown]:
    """A random choice of whole examples, so that the page stays small and flatters nobody. Successes come first."""
    chosen = heapq.nsmallest(MOST_SHOWN, run.results(), key=lambda r: (derive_seed(0, r.id), r.id, r.threat))
    order = ("succeeded", "error", State.UNDECIDED, "failed", "skipped")
    return sorted((_shown(result, run.plan) for result in chosen), key=lambda shown: order.index(shown.status))


def telling_examples(run: Run, weakest: str) -> list[Shown]:
    """Successes that are quick to read: the threats take turns, the weakest first, each with another example."""

    def effort_to_read(result: Result) -> tuple[bool, float, int, str]:
        length = sum(map(len, result.original.values()))
        found_by_a_weaker_threat = not result.passes
        return found_by_a_weaker_threat, -(result.clean_score or 0), abs(length - _EASIEST_LENGTH), result.id

    def best(name: str) -> list[Result]:
        won = (result for result in run.results() if result.threat == name and result.status == "succeeded")
        return heapq.nsmallest(_TELLING**2, won, key=effort_to_read)

    names = dict.fromkeys([weakest, *reversed(run.plan.threats)])
    waiting = [iter(best(name)) for name in names]
    chosen: dict[str, Result] = {}
    for own in waiting * _TELLING:
        if result := next((one for one in own if one.id not in chosen), None):
            chosen[result.id] = result
    return [_shown(result, run.plan) for result in list(chosen.values())[:_TELLING]]


def newly_broken_examples(run: Run, gate: Sequence[Condition]) -> list[Shown]:
    """Each example once, under the weakest threat that newly breaks it. Those of a failed condition come first."""
    names: dict[str, str] = {}
    for condition in sorted(gate, key=lambda one: one.verdict != "failed"):
        for example in condition.newly_broken if condition.name != SPECIFICITY else ():
            names.setdefault(example, condition.name if condition.name in run.plan.threats else run.plan.headline)
    wanted = dict(list(names.items())[:_MOST_NEWLY_BROKEN])
    return [_shown(result, run.plan) for result in run.results() if wanted.get(result.id) == result.threat]


def _shown(result: Result, plan: Plan) -> Shown:
    task = plan.task_rules

    def name(output: Output | None) -> str:
        return "" if output is None else task.describe(output, plan.labels)

    changes = find_changes(result.original, result.perturbed)
    on_perturbed = result.heat_kind == ANSWER_PROBABILITY
    lines = []
    for column, old in result.original.items():
        new = result.perturbed[column]
        heat = [(Span(column, start, end), weight) for where, start, end, weight in result.heat if where == column]
        own = [change for change in changes if change.old_span.column == column]
        caption = column.capitalize() if len(result.original) > 1 else "Original"
        if task.adds_text and column not in task.typed_columns(result.original) and (added := added_span(old, new)):
            lines.append((caption, _pieces(new, [Span(column, *added)], heat if on_perturbed else [])))
            continue
        lines.append((caption, _pieces(old, [c.old_span for c in own], [] if on_perturbed and own else heat)))
        if own:
            lines.append(("Attacked", _pieces(new, [c.new_span for c in own], heat if on_perturbed else [])))
    undecided = result.state == State.UNDECIDED
    status = State.UNDECIDED if undecided and not result.error else result.status
    truth = task.describe_truth(result.truth, plan.labels) if plan.data.labelled else ""
    reason = _GAPS[result.gap] if result.gap and undecided else ""
    return Shown(
        result,
        status,
        _verdict(result, status, plan),
        reason,
        truth,
        name(result.clean_output),
        name(result.output),
        lines,
    )


def _verdict(result: Result, status: str, plan: Plan) -> str:
    if status not in ("succeeded", "failed"):
        return "wrong already" if status == "skipped" and not result.clean_score else status
    if result.output == plan.abstain_class:
        return "made to abstain"
    if result.state == State.BROKEN:
        return "fooled"
    if result.certified:
        return "certified"
    return "held" if result.worst_score == result.clean_score else "held, with less F1"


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
        pieces.append(Piece(revealed(words), edited, weight))
    return pieces
