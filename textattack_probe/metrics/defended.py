"""An audit's figures on a defense: right, wrong and abstained, beside the undefended model."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

from textattack_probe.metrics.intervals import Estimate, Score, mean_score, ranged_score
from textattack_probe.metrics.outcomes import Case, Outcome, success_rate, tally, weights_of, wrong_range
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import LATENCY, UNDEFENDED, Latency
from textattack_probe.runs.store import Run


@dataclass(frozen=True, slots=True)
class Line:
    """One kind of text on one model. For a reader, `right` is the F1 and the other two are None."""

    text: str  # `clean`, or an attack
    setting: str  # undefended, defended, replayed or adaptive
    right: Score | None
    wrong: Score | None
    abstained: Estimate | None


@dataclass(frozen=True, slots=True)
class Replay:
    """Shares of an attack's successes on the undefended model, and its success rate when it knows the defense."""

    restored: Estimate | None
    caught: Estimate | None
    adaptive_success: Score | None


@dataclass(frozen=True, slots=True)
class DefenseFigures:
    """A model that can abstain but did not come from `defend` has only the lines about itself."""

    lines: list[Line]
    classes: dict[str, list[Line]]
    replays: dict[str, Replay]
    undefended_seconds: float | None = None  # for one clean text
    defended_seconds: float | None = None


def defense_figures(run: Run, cases: Sequence[Case], groups: dict[str, list[Case]]) -> DefenseFigures | None:
    if not run.plan.model.defended and run.plan.abstain_class is None:
        return None
    part = run.part(UNDEFENDED)
    bare = {case.id: case for case in tally(part).cases} if part else {}
    # Every line is about the same examples, or none is about the undefended model.
    bare = bare if all(case.replays and case.id in bare for case in cases) else {}
    replays = {}
    for spec in part.plan.threats if part and bare else ():
        won = [case.replays[spec] for case in cases if bare[case.id].outcomes[spec].status == "succeeded"]
        restored = mean_score([outcome.score for outcome in won])
        caught = mean_score([outcome.abstained for outcome in won if run.plan.labels])
        replays[spec] = Replay(restored, caught, success_rate(case.outcomes[spec] for case in cases))
    by_class = {name: list(_lines(run.plan, own, bare)) for name, own in groups.items()}
    seconds = astuple(latency) if (latency := run.read(LATENCY, Latency)) else ()
    return DefenseFigures(list(_lines(run.plan, cases, bare)), by_class, replays, *seconds)


def awaits_replays(run: Run, cases: Sequence[Case]) -> int:
    """Count the examples of a defended model's audit that still lack the undefended model's texts."""
    return sum(not case.replays for case in cases) if run.plan.is_audit and run.part(UNDEFENDED) else 0


def _lines(plan: Plan, cases: Sequence[Case], bare: dict[str, Case]) -> Iterator[Line]:
    before = [bare[case.id] for case in cases] if bare else []
    if before:
        yield clean_line(plan, "undefended", before)
    yield clean_line(plan, "defended", cases)
    for spec in plan.threats:
        if before and spec in before[0].outcomes:
            yield attacked_line(plan, spec, "undefended", [case.outcomes[spec] for case in before])
            yield attacked_line(plan, spec, "replayed", [case.replays[spec] for case in cases])
        yield attacked_line(plan, spec, "adaptive", [case.outcomes[spec] for case in cases])


def clean_line(plan: Plan, setting: str, cases: Sequence[Case]) -> Line:
    classified = [(case.clean_range, case.clean_outcome().clean_abstained) for case in cases if plan.labels]
    wrong = ranged_score([(0, 0) if declined else (1 - high, 1 - low) for (low, high), declined in classified])
    abstained = mean_score([declined for _, declined in classified])
    return Line(
        "clean", setting, ranged_score([case.clean_range for case in cases], weights_of(cases)), wrong, abstained
    )


def attacked_line(plan: Plan, name: str, setting: str, outcomes: Sequence[Outcome]) -> Line:
    classified = outcomes if plan.labels else []
    wrong = ranged_score([wrong_range(outcome) for outcome in classified])
    abstained = mean_score([outcome.abstained and not outcome.gap for outcome in classified])
    return Line(
        name, setting, ranged_score([outcome.range for outcome in outcomes], weights_of(outcomes)), wrong, abstained
    )
