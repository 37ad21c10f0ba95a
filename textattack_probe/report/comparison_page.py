"""The page that compares runs."""

from collections.abc import Sequence
from pathlib import Path

from textattack_probe.metrics.comparison import OVERALL, Comparison, scores_of, shared_threats, side_by_side
from textattack_probe.metrics.outcomes import tally
from textattack_probe.report.rendering import write_rendered
from textattack_probe.runs.store import Run


def write_comparison(path: Path, runs: Sequence[Run], comparisons: Sequence[Comparison], notes: Sequence[str]) -> None:
    """`comparisons` has one entry for each run after the first."""
    overall = shared_threats(runs)
    by_class = [
        {name: scores_of(cases, run.plan, overall)[OVERALL] for name, cases in tally(run).groups(run.plan).items()}
        for run in (runs if overall else ())
    ]
    write_rendered(
        path,
        "comparison.html",
        names=[str(run.folder) for run in runs],
        plans=[run.plan for run in runs],
        comparisons=comparisons,
        rows=side_by_side(runs),
        classes={name: [own.get(name) for own in by_class] for scores in by_class for name in scores},
        overall=overall,
        notes=notes,
        blur=False,
    )
