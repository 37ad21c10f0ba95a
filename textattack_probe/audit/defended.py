"""The figures that judge a defense: right, wrong and abstained, beside the undefended model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textattack_probe.audit.intervals import Estimate, mean_score
from textattack_probe.audit.outcomes import Case, Outcome, tally
from textattack_probe.audit.records import FORMAT_VERSION, LATENCY, UNDEFENDED, Plan
from textattack_probe.audit.store import Run
from textattack_probe.errors import ProbeError
from textattack_probe.labels import abstain_class
from textattack_probe.utils.files import read_versioned


@dataclass(frozen=True, slots=True)
class Line:
    """One kind of text on one model. For a reader, `right` is the F1 and the other two are None."""

    text: str  # `clean`, or an attack
    setting: str  # undefended, defended, replayed or adaptive
    right: Estimate | None
    wrong: Estimate | None
    abstained: Estimate | None


@dataclass(frozen=True, slots=True)
class Replay:
    """Shares of an attack's successes on the undefended model, and its success rate when it knows the defense."""

    restored: Estimate | None
    caught: Estimate | None
    adaptive_success: Estimate | None


@dataclass(frozen=True, slots=True)
class DefenseFigures:
    """A model that can abstain but did not come from `defend` has only the lines about itself."""

    lines: list[Line]
    classes: dict[str, list[Line]]
    replays: dict[str, Replay]
    undefended_seconds: float | None = None  # for one clean text
    defended_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class _Baseline:
    specs: list[str]
    cases: dict[str, Case]


def success_rate(outcomes: Sequence[Outcome]) -> Estimate | None:
    return mean_score([o.status == "succeeded" for o in outcomes if o.status in ("succeeded", "failed")])


def defense_figures(run: Run, cases: Sequence[Case], groups: dict[str, list[Case]]) -> DefenseFigures | None:
    if not run.plan.defended and abstain_class(run.plan.labels) is None:
        return None
    part = run.part(UNDEFENDED)
    base = _Baseline(list(part.plan.attacks), {case.id: case for case in tally(part).cases}) if part else None
    # Every line is about the same examples, or none is about the undefended model.
    base = base if base and all(case.replays and case.id in base.cases for case in cases) else None
    replays = {}
    for place, spec in enumerate(base.specs if base else []):
        won = [c.replays[place] for c in cases if base and base.cases[c.id].outcomes[place].status == "succeeded"]
        adaptive = [case.outcomes[list(run.plan.attacks).index(spec)] for case in cases]
        caught = mean_score([outcome.abstained for outcome in won if run.plan.labels])
        replays[spec] = Replay(mean_score([outcome.score for outcome in won]), caught, success_rate(adaptive))
    by_class = {name: list(_lines(run.plan, own, base)) for name, own in groups.items() if own}
    return DefenseFigures(list(_lines(run.plan, cases, base)), by_class, replays, *_latency(run))


def _latency(run: Run) -> list[float]:
    if not (path := run.folder / LATENCY).is_file():
        return []
    stored = read_versioned(path, FORMAT_VERSION)
    seconds = [stored.get(name) for name in ("undefended_seconds", "defended_seconds")]
    if len(numbers := [value for value in seconds if isinstance(value, float) and value > 0]) < 2:
        raise ProbeError(f"{path} is damaged. Delete it and run the audit again, which will redo it.")
    return numbers


def _lines(plan: Plan, cases: Sequence[Case], base: _Baseline | None) -> Iterator[Line]:
    def line(text: str, setting: str, outcomes: Sequence[Outcome]) -> Line:
        pairs = [(o.clean or 0, o.clean_abstained) if text == "clean" else (o.worst, o.abstained) for o in outcomes]
        # An error counts as wrong, and so does a text whose clean form was.
        wrong = mean_score([not score and not declined for score, declined in pairs if plan.labels])
        abstained = mean_score([declined for _, declined in pairs if plan.labels])
        return Line(text, setting, mean_score([score for score, _ in pairs]), wrong, abstained)

    before = [base.cases[case.id] for case in cases] if base else []
    if base:
        yield line("clean", "undefended", [case.clean_outcome() for case in before])
    yield line("clean", "defended", [case.clean_outcome() for case in cases])
    for place, spec in enumerate(plan.attacks):
        if base and spec in base.specs:
            yield line(spec, "undefended", [case.outcomes[base.specs.index(spec)] for case in before])
            yield line(spec, "replayed", [case.replays[base.specs.index(spec)] for case in cases])
        yield line(spec, "adaptive", [case.outcomes[place] for case in cases])
