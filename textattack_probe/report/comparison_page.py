"""The page that compares runs."""

from collections.abc import Sequence
from pathlib import Path

from textattack_probe.metrics.comparison import Comparison, scores_of, side_by_side
from textattack_probe.metrics.outcomes import tally
from textattack_probe.report.rendering import write_rendered
from textattack_probe.runs.store import Run


def write_comparison(path: Path, runs: Sequence[Run], comparisons: Sequence[Comparison], notes: Sequence[str]) -> None:
    """`comparisons` has one entry for each run after the first."""
    by_class = [
        {name: scores_of(cases, run.plan)[run.plan.headline] for name, cases in tally(run).groups(run.plan).items()}
        for run in runs
    ]
    write_rendered(
        path,
        "comparison.html",
        names=[str(run.folder) for run in runs],
        plans=[run.plan for run in runs],
        comparisons=comparisons,
        rows=side_by_side(runs),
        classes={name: [own.get(name) for own in by_class] for scores in by_class for name in scores},
        notes=notes,
        blur=False,
    )
