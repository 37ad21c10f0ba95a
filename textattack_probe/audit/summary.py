"""A run's figures, as they go into `summary.json`. docs/metrics.md defines them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from textattack_probe.audit.cautions import cautions
from textattack_probe.audit.defended import DefenseFigures, defense_figures, success_rate
from textattack_probe.audit.intervals import Estimate, mean_score
from textattack_probe.audit.outcomes import Case, Outcome, tally
from textattack_probe.audit.records import FORMAT_VERSION, LATENCY
from textattack_probe.audit.store import Run
from textattack_probe.errors import ProbeError

_WORDS_LISTED = 15
_CURVE_POINTS = 40
ALL_ATTACKS = "all attacks"


@dataclass(frozen=True, slots=True)
class AttackFigures:
    """Edits are means over the successes. Costs are means over the examples attacked."""

    worst_case: Estimate | None
    success_rate: Estimate | None
    coverage: Estimate | None
    certified: Estimate | None  # of all examples, if the search is exhaustive
    statuses: dict[str, int]
    word_edits: float | None
    character_edits: float | None
    queries: float | None
    passes: float | None
    seconds: float | None


@dataclass(frozen=True, slots=True)
class GroupFigures:
    clean: Estimate | None
    worst_case: Estimate | None
    attacks: dict[str, Estimate | None]


@dataclass(frozen=True, slots=True)
class Summary:
    """Scores are from 0 to 1: accuracy for a classifier, and F1 for a reader."""

    task: str
    model: str
    data: str
    examples: int
    complete: bool
    clean: Estimate
    worst_case: Estimate
    clean_exact_match: Estimate | None
    worst_case_exact_match: Estimate | None
    attacks: dict[str, AttackFigures]
    classes: dict[str, GroupFigures]
    defense: DefenseFigures | None
    by_word_budget: dict[str, list[tuple[int, float]]]
    by_query_budget: dict[str, list[tuple[int, float]]]
    breaking_words: list[tuple[str, int]]
    errors: int
    error_messages: list[tuple[str, int]]
    warnings: list[str]
    attack_seconds: float
    format_version: int = FORMAT_VERSION


def summarise(run: Run) -> Summary:
    counted, plan = tally(run), run.plan
    cases = counted.cases
    clean, worst = mean_score([case.clean for case in cases]), mean_score([case.worst for case in cases])
    if not clean or not worst:
        raise ProbeError(f"{run.folder} has no finished example yet. Run its audit command again to go on.")
    specs, reads = list(plan.attacks), plan.labels is None
    groups = plan.labels or [name for name, _ in Counter(case.group for case in cases).most_common()]
    by_group = {name: [case for case in cases if case.group == name] for name in groups}
    return Summary(
        task=plan.task,
        model=plan.model,
        data=plan.data,
        examples=len(cases),
        complete=len(cases) == plan.examples and (not plan.defended or (run.folder / LATENCY).exists()),
        clean=clean,
        worst_case=worst,
        clean_exact_match=mean_score([case.clean_exact for case in cases if reads]),
        worst_case_exact_match=mean_score([case.worst_exact for case in cases if reads]),
        attacks={spec: _attack_figures([case.outcomes[n] for case in cases]) for n, spec in enumerate(specs)},
        classes={name: _group_figures(own, specs) for name, own in by_group.items() if own},
        defense=defense_figures(run, cases, by_group),
        by_word_budget=_curves(cases, specs, "word_edits"),
        by_query_budget=_curves(cases, specs, "queries"),
        breaking_words=counted.breaking_words.most_common(_WORDS_LISTED),
        errors=counted.errors.total(),
        error_messages=counted.errors.most_common(5),
        warnings=list(cautions(plan, cases)),
        attack_seconds=math.fsum(outcome.seconds for case in cases for outcome in case.outcomes),
    )


def _attack_figures(outcomes: Sequence[Outcome]) -> AttackFigures:
    attacked = [outcome for outcome in outcomes if outcome.status in ("succeeded", "failed")]
    won = [outcome for outcome in attacked if outcome.status == "succeeded"]
    exhaustive = any(outcome.certified is not None for outcome in outcomes)

    def average(own: Sequence[Outcome], name: str) -> float | None:
        return fmean(getattr(outcome, name) for outcome in own) if own else None

    return AttackFigures(
        worst_case=mean_score([outcome.worst for outcome in outcomes]),
        success_rate=success_rate(outcomes),
        coverage=mean_score([outcome.covered for outcome in attacked]),
        certified=mean_score([bool(o.certified) for o in outcomes if exhaustive]),
        statuses={s: sum(o.status == s for o in outcomes) for s in ("succeeded", "failed", "skipped", "error")},
        word_edits=average(won, "word_edits"),
        character_edits=average(won, "character_edits"),
        queries=average(attacked, "queries"),
        passes=average(attacked, "passes"),
        seconds=average(attacked, "seconds"),
    )


def _group_figures(cases: Sequence[Case], specs: Sequence[str]) -> GroupFigures:
    return GroupFigures(
        clean=mean_score([case.clean for case in cases]),
        worst_case=mean_score([case.worst for case in cases]),
        attacks={spec: mean_score([case.outcomes[n].worst for case in cases]) for n, spec in enumerate(specs)},
    )


def _curves(cases: Sequence[Case], specs: Sequence[str], cost: str) -> dict[str, list[tuple[int, float]]]:
    """The score if only the results that cost at most some budget counted."""
    costs = sorted({0, *(getattr(o, cost) for case in cases for o in case.outcomes if o.worst < case.clean)})
    budgets = sorted({*costs[:: math.ceil(len(costs) / _CURVE_POINTS)], costs[-1]})
    chosen = {spec: [n] for n, spec in enumerate(specs)}
    if len(specs) > 1:
        chosen[ALL_ATTACKS] = list(range(len(specs)))

    def score(case: Case, places: list[int], budget: int) -> float:
        within = (case.outcomes[n].worst for n in places if getattr(case.outcomes[n], cost) <= budget)
        return float(min(within, default=case.clean))

    return {
        name: [(budget, fmean(score(case, places, budget) for case in cases)) for budget in budgets]
        for name, places in chosen.items()
    }
