"""An audit's page, and the page that compares runs."""

from collections.abc import Sequence
from pathlib import Path

from textattack_probe.metrics.comparing import Comparison, main_row, scores_of, side_by_side
from textattack_probe.metrics.outcomes import tally
from textattack_probe.metrics.summary import Summary
from textattack_probe.report.examples import shown_examples
from textattack_probe.report.rendering import write_rendered
from textattack_probe.runs.store import Run


def write_report(path: Path, run: Run, summary: Summary, *, blur: bool = False) -> None:
    from textattack_probe.report.plots import budget_plot  # Matplotlib is slow to import, and a check has no plot.

    score = run.plan.score_name
    words = "Words added, at most" if run.plan.kind.adds_text else "Words changed, at most"
    plots = [
        budget_plot(summary.by_word_budget, words, score),
        budget_plot(summary.by_query_budget, "Queries to the model, at most", score),
    ]
    shown = shown_examples(run)
    write_rendered(
        path, "report.html", plan=run.plan, summary=summary, score=score, plots=plots, shown=shown, blur=blur
    )


def write_comparison(path: Path, runs: Sequence[Run], comparisons: Sequence[Comparison], notes: Sequence[str]) -> None:
    """`comparisons` has one entry for each run after the first."""
    by_class = [
        {name: scores_of(cases, run.plan)[main_row(run.plan)] for name, cases in tally(run).groups(run.plan).items()}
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
