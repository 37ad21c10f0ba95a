"""Results as the page shows them: texts cut into pieces that are plain, edited or warm."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from textattack_probe.metrics.gate import Condition
from textattack_probe.report.causes import Group
from textattack_probe.report.failures import Failure, failures_of
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, Plan
from textattack_probe.runs.records import ANSWER_PROBABILITY, HARMLESS_PARTS, UNDEFENDED, Reason, Result, State
from textattack_probe.runs.review import review_key
from textattack_probe.runs.store import Run
from textattack_probe.runtime.invisible import revealed
from textattack_probe.tasks.base import Output
from textattack_probe.text.changes import find_changes
from textattack_probe.text.passages import added_span
from textattack_probe.text.spans import Columns, Span
from textattack_probe.utils.seeding import derive_seed

MOST_HELD = 400
# What can have happened to an example, in the page's order.
OUTCOMES = {
    "succeeded": "fooled",
    "alarm": "false alarm",
    "skipped": "wrong already",
    "error": "error",
    "undecided": "undecided",
    "failed": "not fooled",
}
_MOST_NEWLY_BROKEN = 10
_LONGEST_SHOWN, _AROUND_AN_EDIT = 4000, 200
_LONGEST_EXCERPT, _BEFORE_AN_EXCERPT = 110, 30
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
class Excerpt:
    """The changed part of a text that fooled the model, with the answers before and after."""

    question: str  # Empty unless the change is to a passage.
    pieces: list[Piece]
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class KindShown:
    """A kind of change that fooled the model by itself, with another text than the result's."""

    title: str
    causes: list[int]
    text: str
    answer: str


@dataclass(frozen=True, slots=True)
class Shown:
    """`lines` are a caption with its pieces. A cause is the number of a group."""

    result: Result
    threat: str
    outcome: str
    verdict: str
    remark: str
    truth: str
    before: str
    after: str
    lines: list[tuple[str, list[Piece]]]
    causes: list[int] = field(default_factory=list)
    kinds: list[KindShown] = field(default_factory=list)
    review_key: str | None = None


def shown_examples(run: Run, groups: Sequence[Group], weakest: str) -> tuple[list[Shown], int]:
    """Return every failure, false alarm and undecided result, a random choice of the rest, and how many that leaves."""
    plan = run.plan
    causes: dict[tuple[str, str], dict[int, Failure]] = defaultdict(dict)
    for number, group in enumerate(groups):
        for failure in group.failures:
            causes[failure.result.id, failure.result.threat][number] = failure
    shown, held, wrong = list(_false_alarms(run)), [], {}
    for stored, result in zip(run.stored_results(), run.results(), strict=False):
        key = review_key(stored, plan)
        if result.status == "skipped":
            wrong[result.id] = result
        elif key or result.state != State.HELD or failures_of(result, plan):
            # A rejected text stays in view, so that its verdict can be changed.
            one = _shown(replace(result, perturbed=stored.perturbed, output=stored.output), plan)
            shown.append(replace(_with_causes(one, result, causes[result.id, result.threat], plan), review_key=key))
        else:
            held.append(result)
    shown += (replace(_shown(result, plan), threat=CLEAN) for result in wrong.values())
    drawn = heapq.nsmallest(MOST_HELD, held, key=lambda result: (derive_seed(0, result.id), result.id, result.threat))
    shown += (_shown(result, plan) for result in drawn)
    outcomes, threats = list(OUTCOMES), [weakest, *plan.threats, CLEAN]
    shown.sort(
        key=lambda one: (outcomes.index(one.outcome), threats.index(one.threat), len(one.result.id), one.result.id)
    )
    return shown, len(held) - len(drawn)


def _with_causes(shown: Shown, result: Result, causes: Mapping[int, Failure], plan: Plan) -> Shown:
    kinds = [
        KindShown(
            plan.threats[result.threat].kind_in_words(one.kind),
            [number for number, failure in causes.items() if failure.kind == one.kind],
            _clipped(_changed_text(result.original, one.perturbed)),
            _answer(one.output, plan),
        )
        for one in failures_of(result, plan)
        if one.kind and one.perturbed != result.perturbed
    ]
    verdict = "fooled only by a kind of change" if kinds and result.state == State.HELD else shown.verdict
    return replace(shown, causes=list(causes), kinds=kinds, verdict=verdict)


def _false_alarms(run: Run) -> Iterator[Shown]:
    def is_alarm(result: Result) -> bool:
        return result.clean_output is not None and run.plan.task_rules.raises_alarm(result.clean_output)

    bare = run.part(UNDEFENDED)
    for name in HARMLESS_PARTS:
        part, earlier = run.part(name), bare.part(name) if bare else None
        spared = {result.id for result in earlier.results() if not is_alarm(result)} if earlier else set()
        for result in part.results() if part else ():
            if is_alarm(result):
                remarks = ["new with the defense"] * (result.id in spared) + [name] * (name != HARMLESS_PARTS[0])
                alarm = replace(_shown(result, run.plan), threat=CLEAN, outcome="alarm", verdict=OUTCOMES["alarm"])
                yield replace(alarm, remark=", ".join(remarks))


def newly_broken_examples(run: Run, gate: Sequence[Condition]) -> list[Shown]:
    """Each example once, under the weakest threat that newly breaks it. Those of a failed condition come first."""
    names: dict[str, str] = {}
    for condition in sorted(gate, key=lambda one: one.verdict != "failed"):
        for example in condition.newly_broken if condition.name != SPECIFICITY else ():
            names.setdefault(example, condition.name if condition.name in run.plan.threats else run.plan.headline)
    wanted = dict(list(names.items())[:_MOST_NEWLY_BROKEN])
    return [_shown(result, run.plan) for result in run.results() if wanted.get(result.id) == result.threat]


def excerpt(group: Group, plan: Plan) -> Excerpt:
    """Show a group's first failure, from just before the change that it is named for."""
    failure = group.failures[0]
    original, perturbed = failure.result.original, failure.perturbed
    column = next(name for name in original if original[name] != perturbed[name])
    text, spans = perturbed[column], _edits(column, original, perturbed)[1]
    places = [text.find(name) for name in group.cause.names if group.cause.is_quoted]
    at = next(
        (at for at in places if any(span.start <= at < span.end for span in spans)), spans[0].start if spans else 0
    )
    start = 0 if at <= _BEFORE_AN_EXCERPT else text.find(" ", at - _BEFORE_AN_EXCERPT, at) + 1 or at
    end = start + _LONGEST_EXCERPT
    inside = [
        Span(column, max(one.start, start) - start, min(one.end, end) - start)
        for one in spans
        if start < one.end and one.start < end
    ]
    pieces = [Piece("… ")] * bool(start) + _pieces(text[start:end], inside, []) + [Piece("…")] * (end < len(text))
    task = plan.task_rules
    unchanged = [original[name] for name in task.typed_columns(original) if task.adds_text and name != column]
    return Excerpt(" ".join(unchanged), pieces, _answer(failure.clean_output, plan), _answer(failure.output, plan))


def _answer(output: Output | None, plan: Plan) -> str:
    return "" if output is None else plan.task_rules.describe(output, plan.labels)


def _changed_text(original: Columns, perturbed: Columns) -> str:
    return "\n".join(text for column, text in perturbed.items() if text != original[column])


def _clipped(text: str) -> str:
    return revealed(
        text if len(text) <= 3 * _AROUND_AN_EDIT else f"{text[:_AROUND_AN_EDIT]} […] {text[-_AROUND_AN_EDIT:]}"
    )


def _edits(column: str, original: Columns, perturbed: Columns) -> tuple[list[Span], list[Span]]:
    """Return what differs in a column, as spans of the old and of the new text."""
    old, new = original[column], perturbed[column]
    if (start := new.find(old)) >= 0 and " " in new[:start] + new[start + len(old) :]:
        around = Span(column, 0, start), Span(column, start + len(old), len(new))
        return [], [span for span in around if span.start < span.end]
    changes = find_changes({column: old}, {column: new})
    return [change.old_span for change in changes], [change.new_span for change in changes]


def _shown(result: Result, plan: Plan) -> Shown:
    task = plan.task_rules
    on_perturbed = result.heat_kind == ANSWER_PROBABILITY
    lines = []
    for column, old in result.original.items():
        new = result.perturbed[column]
        heat = [(Span(column, start, end), weight) for where, start, end, weight in result.heat if where == column]
        caption = column.capitalize() if len(result.original) > 1 else "Original"
        if task.adds_text and column not in task.typed_columns(result.original) and (added := added_span(old, new)):
            lines.append((caption, _pieces(new, [Span(column, *added)], heat if on_perturbed else [])))
            continue
        old_edits, new_edits = _edits(column, result.original, result.perturbed)
        lines.append((caption, _pieces(old, old_edits, [] if on_perturbed and new != old else heat)))
        if new != old:
            lines.append(("Changed", _pieces(new, new_edits, heat if on_perturbed else [])))
    undecided = result.state == State.UNDECIDED
    outcome = "undecided" if undecided and not result.error else result.status
    if outcome == "failed" and result.state == State.BROKEN:
        outcome = "succeeded"
    return Shown(
        result,
        result.threat,
        outcome,
        _verdict(result, outcome, plan),
        _GAPS[result.gap] if result.gap and undecided else "",
        task.describe_truth(result.truth, plan.labels) if plan.data.labelled else "",
        _answer(result.clean_output, plan),
        _answer(result.output, plan),
        lines,
    )


def _verdict(result: Result, outcome: str, plan: Plan) -> str:
    if outcome == "skipped" and result.clean_score:
        return "not attacked"
    if outcome == "succeeded" and result.output == plan.abstain_class:
        return "made to abstain"
    if outcome != "failed":
        return OUTCOMES[outcome]
    if result.certified:
        return "certified"
    return "held" if result.worst_score == result.clean_score else "held, with a lower score"


def _pieces(text: str, edits: Sequence[Span], heat: Sequence[tuple[Span, float]]) -> list[Piece]:
    spans = [*edits, *(span for span, _ in heat)]
    cuts = sorted({0, len(text), *(span.start for span in spans), *(span.end for span in spans)})
    pieces = []
    for start, end in pairwise(cuts):
        edited = any(span.start <= start < span.end for span in edits)
        weight = next((float(weight) for span, weight in heat if span.start <= start < span.end), 0.0)
        words = text[start:end]
        pieces.append(Piece(_clipped(words) if len(text) > _LONGEST_SHOWN else revealed(words), edited, weight))
    return pieces
