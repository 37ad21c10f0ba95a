"""The page that compares runs, and its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from textattack_probe.metrics.comparison import (
    BETTER,
    OVERALL,
    WORSE,
    Comparison,
    Lead,
    lead_among,
    scores_of,
    shared_threats,
    side_by_side,
    standing,
)
from textattack_probe.metrics.false_alarms import false_alarm_rate
from textattack_probe.metrics.intervals import Estimate, Score
from textattack_probe.metrics.outcomes import tally
from textattack_probe.report.rendering import write_rendered
from textattack_probe.report.wording import threat_in_words
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, WORST_CASE
from textattack_probe.runs.store import Run
from textattack_probe.utils.counting import counted, listed

_TITLES = {CLEAN: "No attack", WORST_CASE: "All attacks together", OVERALL: "Overall"}


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    title: str
    scores: list[Score | None]
    differences: list[Estimate | None]  # Each later run minus the first.
    lead: Estimate | None  # The best run minus the second best.


@dataclass(frozen=True, slots=True)
class SideBySide:
    """False alarms stand apart from the scores, since fewer of them are better."""

    names: list[str]
    lead: Lead | None
    headline: str
    reason: str
    rows: list[Row]
    false_alarms: Row | None


def side_by_side_view(runs: Sequence[Run], comparisons: Sequence[Comparison]) -> SideBySide:
    """`comparisons` has one entry for each run after the first."""
    lead, names = lead_among(runs), [str(run.folder) for run in runs]
    titles = _TITLES | {name: threat.description for run in runs for name, threat in run.plan.threats.items()}
    ahead = lead.comparison.differences if lead else {}
    rows = [
        Row(name, titles[name], scores, [one.differences.get(name) for one in comparisons], ahead.get(name))
        for name, scores in side_by_side(runs).items()
        if name != SPECIFICITY
    ]
    alarms = None
    if any(rates := [false_alarm_rate(run) for run in runs]):
        differences = [_negated(one.differences.get(SPECIFICITY)) for one in comparisons]
        alarms = Row("false alarms", "False alarms", rates, differences, _negated(ahead.get(SPECIFICITY)))
    if not lead:
        reason = "They share no example, or no threat or attack that means the same in each."
        return SideBySide(names, None, "These runs cannot be ranked", reason, rows, alarms)
    best, second = names[lead.best], names[lead.second]
    is_clear = lead.comparison.standing == BETTER
    headline = f"{best} is the best" if is_clear else f"No clear winner between {best} and {second}"
    reason = _reason(runs[lead.best], second, lead.comparison)
    if any(runs[place].plan.sample.examples > lead.comparison.shared for place in (lead.best, lead.second)):
        reason += " The scores below are of all of each run's examples, so their gaps differ from these."
    return SideBySide(names, lead, headline, reason, rows, alarms)


def _negated(estimate: Estimate | None) -> Estimate | None:
    return Estimate(0 - estimate.value, 0 - estimate.high, 0 - estimate.low, estimate.count) if estimate else None


def _reason(best: Run, second: str, lead: Comparison) -> str:
    total = lead.differences[OVERALL]
    assert total
    chance = "" if standing(total) == BETTER else ", which may be chance"
    how = f"leads {second} by {100 * total.value:.1f} points" if total.value else f"ties with {second}"
    sentences = [f"Overall, on the {counted(lead.shared, 'example')} that they share, {best.folder} {how}{chance}."]
    places = {CLEAN: "on clean text"} | {
        name: f"under {threat_in_words(best.plan, name)}" for name in best.plan.threats
    }
    gaps = sorted(
        ((one, name) for name in places if (one := lead.differences.get(name))), key=lambda p: -abs(p[0].value)
    )
    for side, word in ((BETTER, "ahead"), (WORSE, "behind")):
        if own := [f"{places[name]} ({100 * one.value:+.0f})" for one, name in gaps if standing(one) == side]:
            sentences.append(f"It is clearly {word} {listed(own)}.")
    if (spared := lead.differences.get(SPECIFICITY)) and standing(spared) in (BETTER, WORSE):
        sentences.append(f"It raises clearly {'fewer' if standing(spared) == BETTER else 'more'} false alarms.")
    return " ".join(sentences)


def write_comparison(path: Path, runs: Sequence[Run], view: SideBySide, notes: Sequence[str]) -> None:
    overall = shared_threats(runs)
    by_class = [
        {name: scores_of(cases, run.plan, overall)[OVERALL] for name, cases in tally(run).groups(run.plan).items()}
        for run in (runs if overall else ())
    ]
    write_rendered(
        path,
        "comparison.html",
        view=view,
        plans=[run.plan for run in runs],
        classes={name: [own.get(name) for own in by_class] for scores in by_class for name in scores},
        overall=overall,
        notes=notes,
        blur=False,
    )
