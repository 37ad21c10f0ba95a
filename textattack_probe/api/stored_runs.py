"""The commands that read stored runs. `report` needs no model, so it does not wait for PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from textattack_probe.engine.request import Cluster
from textattack_probe.errors import ProbeError
from textattack_probe.metrics.check_summary import CheckSummary, summarise_check
from textattack_probe.metrics.comparing import Comparison, check_one_task, compare
from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.outcomes import tally
from textattack_probe.metrics.summary import Summary, summarise, unfinished
from textattack_probe.model_options import is_url
from textattack_probe.report.check_files import write_check_page
from textattack_probe.report.pages import write_comparison, write_report
from textattack_probe.runs.records import PAGE, REVIEW
from textattack_probe.runs.review import reviewed
from textattack_probe.runs.store import Run


def open_runs(folders: Sequence[Path]) -> list[Run]:
    runs = [Run(folder) for folder in folders]
    check_one_task(runs)
    for run in runs:
        if not tally(run).cases:
            raise unfinished(run)
    return runs


def with_reviews(runs: Sequence[Run], review: Path | None) -> list[Run]:
    if review and len(runs) > 1:
        raise ProbeError(f"--review is for one run. To compare reviewed runs, save each one's file as RUN/{REVIEW}.")
    return [reviewed(run, review) for run in runs]


def summary_of(run: Run) -> Summary | CheckSummary:
    return summarise_check(run) if run.plan.threats else summarise(run)


def page_path(runs: Sequence[Run], out: Path | None) -> Path:
    name = PAGE if len(runs) == 1 else "comparison.html"
    page = out or (runs[0].folder / name if len(runs) == 1 else Path(name))
    if page.suffix.lower() not in (".html", ".htm"):
        page /= name
    if page.parent.is_file():
        raise ProbeError(f"--out {page.parent} is a file but not a page. Give a name that ends in .html, or a folder.")
    return page


def report(run: Run, page: Path, *, blur: bool) -> Summary | CheckSummary:
    summary = summary_of(run)
    if isinstance(summary, CheckSummary):
        write_check_page(page, run, summary, blur=blur)
    else:
        write_report(page, run, summary, blur=blur)
    return summary


def compare_runs(runs: Sequence[Run], page: Path) -> tuple[list[Comparison], list[str]]:
    """Each later run beside the first, and all their warnings."""
    comparisons = [compare(runs[0], run) for run in runs[1:]]
    notes = [
        f"{run.folder}: {warning}"
        for run, comparison in zip(runs, [None, *comparisons], strict=True)
        for warning in [*(comparison.warnings if comparison else []), *summary_of(run).warnings]
    ]
    write_comparison(page, runs, comparisons, notes)
    return comparisons, notes


def transfer(
    runs: Sequence[Run], models: Sequence[str], threshold: Any, options: Mapping[str, Any]
) -> list[list[dict[str, Score | None]]]:
    """For each model, its scores on each run's texts. `options` are keywords of `load_victim`."""
    from textattack_probe.engine.serving import serving
    from textattack_probe.engine.transfer import transfer_scores
    from textattack_probe.loading import load_victim
    from textattack_probe.models.functions import is_function_name
    from textattack_probe.victims.opening import NeedsLabels

    plan = runs[0].plan

    def scores(model: str) -> list[dict[str, Score | None]]:
        # A checkpoint tells its own kind of scores.
        inherited: dict[str, Any] = (
            {"multi_label": plan.multi_label} if is_function_name(model) or is_url(model) else {}
        )
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        try:
            victim = load_victim(model, task=plan.kind.model_task, **inherited | given)
        except NeedsLabels:
            victim = load_victim(model, task=plan.kind.model_task, labels=plan.classes, **given)
        with serving(None, Cluster()) as take:
            take(victim)
            return [transfer_scores(run, victim, threshold) for run in runs]

    return list(map(scores, models))
