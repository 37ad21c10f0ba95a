"""The further figures of an audit. Its `summary.json` is the summary with these laid over it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from textattack_probe.metrics.defended import DefenseFigures, defense_figures
from textattack_probe.metrics.intervals import Estimate, Score, mean_score, ranged_score
from textattack_probe.metrics.outcomes import Case, Outcome, success_rate, tally, weights_of
from textattack_probe.runs.store import Run

_CURVE_POINTS = 40
ALL_ATTACKS = "all attacks"


@dataclass(frozen=True, slots=True)
class AttackFigures:
    """Edits are means over the successes. Costs are means over the examples attacked."""

    worst_case: Score | None
    success_rate: Score | None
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
    clean: Score | None
    worst_case: Score | None
    attacks: dict[str, Score | None]


@dataclass(frozen=True, slots=True)
class AuditView:
    worst_case: Score | None
    clean_exact_match: Estimate | None
    worst_case_exact_match: Estimate | None
    attacks: dict[str, AttackFigures]
    classes: dict[str, GroupFigures]
    defense: DefenseFigures | None
    by_word_budget: dict[str, list[tuple[int, float]]]
    by_query_budget: dict[str, list[tuple[int, float]]]


def audit_view(run: Run) -> AuditView | None:
    """Return None for a check."""
    if not run.plan.is_audit:
        return None
    counted, specs = tally(run), list(run.plan.threats)
    cases, groups = counted.cases, counted.groups(run.plan)
    graded = cases if run.plan.task_rules.partial_credit else []
    return AuditView(
        worst_case=ranged_score([case.range for case in cases], weights_of(cases)),
        clean_exact_match=mean_score([case.clean_outcome().clean_exact for case in graded]),
        worst_case_exact_match=mean_score([case.worst_exact for case in graded]),
        attacks={spec: _attack_figures([case.outcomes[spec] for case in cases]) for spec in specs},
        classes={name: _group_figures(own, specs) for name, own in groups.items()},
        defense=defense_figures(run, cases, groups),
        by_word_budget=_curves(cases, specs, attrgetter("word_edits")),
        by_query_budget=_curves(cases, specs, attrgetter("queries")),
    )


def _average(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _attack_figures(outcomes: Sequence[Outcome]) -> AttackFigures:
    finished = [outcome for outcome in outcomes if outcome.status in ("succeeded", "failed")]
    won = [outcome for outcome in finished if outcome.status == "succeeded"]
    exhaustive = any(outcome.certified is not None for outcome in outcomes)
    return AttackFigures(
        worst_case=ranged_score([outcome.range for outcome in outcomes], weights_of(outcomes)),
        success_rate=success_rate(outcomes),
        coverage=mean_score([outcome.covered for outcome in finished]),
        certified=mean_score([bool(o.certified) for o in outcomes if exhaustive]),
        statuses={s: sum(o.status == s for o in outcomes) for s in ("succeeded", "failed", "skipped", "error")},
        word_edits=_average([outcome.word_edits for outcome in won]),
        character_edits=_average([outcome.character_edits for outcome in won]),
        queries=_average([outcome.queries for outcome in finished]),
        passes=_average([outcome.passes for outcome in finished]),
        seconds=_average([outcome.seconds for outcome in finished]),
    )


def _group_figures(cases: Sequence[Case], specs: Sequence[str]) -> GroupFigures:
    return GroupFigures(
        clean=ranged_score([case.clean_range for case in cases], weights_of(cases)),
        worst_case=ranged_score([case.range for case in cases], weights_of(cases)),
        attacks={
            spec: ranged_score([case.outcomes[spec].range for case in cases], weights_of(cases)) for spec in specs
        },
    )


def _curves(
    cases: Sequence[Case], specs: Sequence[str], cost: Callable[[Outcome], int]
) -> dict[str, list[tuple[int, float]]]:
    """The score if only the texts that were found within some budget counted."""
    costs = sorted({0, *(cost(o) for case in cases for o in case.outcomes.values() if o.range[1] < case.clean)})
    budgets = sorted({*costs[:: math.ceil(len(costs) / _CURVE_POINTS)], costs[-1]})
    weights = weights_of(cases) if any(weights_of(cases)) else None
    chosen = {spec: [spec] for spec in specs}
    if len(specs) > 1:
        chosen[ALL_ATTACKS] = list(specs)

    def score(case: Case, names: list[str], budget: int) -> float:
        within = [case.outcomes[name].range[1] for name in names if cost(case.outcomes[name]) <= budget]
        return min([case.clean, *within])

    return {
        name: [(budget, fmean([score(case, names, budget) for case in cases], weights)) for budget in budgets]
        for name, names in chosen.items()
    }
