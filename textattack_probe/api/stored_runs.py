"""The commands that read stored runs. `report` needs no model, so it does not wait for PyTorch."""

from collections.abc import Sequence
from pathlib import Path

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.comparison import check_one_task, compare, shared_threats
from textattack_probe.metrics.gate import Gate, current_gate, store_gate
from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.outcomes import finished_cases
from textattack_probe.metrics.summary import Summary, summarise
from textattack_probe.options import EndpointOptions, Limits, ModelOptions, ReportOptions, TransferOptions
from textattack_probe.report.comparison_page import SideBySide, side_by_side_view, write_comparison
from textattack_probe.report.rendering import is_our_page
from textattack_probe.report.run_files import write_page, write_run_files
from textattack_probe.runs.records import GATE, PAGE, REVIEW
from textattack_probe.runs.store import Run
from textattack_probe.utils.names import is_url


def open_runs(folders: Sequence[str], review: str | None = None) -> list[Run]:
    if review and len(folders) > 1:
        raise ProbeError(f"--review is for one run. To compare reviewed runs, save each one's file as RUN/{REVIEW}.")
    runs = [Run(Path(folder), Path(review) if review else None) for folder in folders]
    check_one_task(runs)
    for run in runs:
        finished_cases(run)
    return runs


def page_path(runs: Sequence[Run], options: ReportOptions) -> Path:
    name = PAGE if len(runs) == 1 else "comparison.html"
    page = Path(options.out or (runs[0].folder if len(runs) == 1 else ""))
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        page /= name
    if page.parent.is_file():
        raise ProbeError(f"--out {page.parent} is a file but not a page. Give a name that ends in .html, or a folder.")
    if page.exists() and not (options.force or is_our_page(page)):
        raise ProbeError(f"{page} exists, and is no report of ours. Give another --out, or --force to replace it.")
    return page


def report(run: Run, page: Path, options: ReportOptions) -> Summary:
    summary = summarise(run)
    gate = current_gate(run)
    is_in_place = options.review is None and page == run.folder / PAGE
    if is_in_place and (run.review or gate != (run.read(GATE, Gate) or gate)):  # What CI reads follows the review too.
        store_gate(run, gate.conditions, gate.thresholds)
        write_run_files(run, summary, blur=options.blur)
    else:
        write_page(page, run, summary, blur=options.blur)
    return summary


def compare_runs(runs: Sequence[Run], page: Path) -> tuple[SideBySide, list[str]]:
    """Write the page, and return what it shows and all the runs' warnings."""
    overall = shared_threats(runs)
    comparisons = [compare(runs[0], run, overall) for run in runs[1:]]
    notes = [
        f"{run.folder}: {warning}"
        for run, comparison in zip(runs, [None, *comparisons], strict=True)
        for warning in [*(comparison.warnings if comparison else []), *summarise(run).warnings]
    ]
    view = side_by_side_view(runs, comparisons)
    write_comparison(page, runs, view, notes)
    return view, notes


def transfer(runs: Sequence[Run], options: TransferOptions) -> list[list[dict[str, Score | None]]]:
    """Return each model's scores on each run's texts."""
    from textattack_probe.engine.serving import serving
    from textattack_probe.engine.transfer import transfer_scores
    from textattack_probe.loading import load_victim
    from textattack_probe.models.functions import is_function_name
    from textattack_probe.victims.opening import NeedsLabels

    plan, given = runs[0].plan, options.given(ModelOptions, EndpointOptions)
    threshold = given.pop("threshold", None)
    if plan.task_rules.needs_its_data:
        noun = plan.task_rules.model_noun
        raise ProbeError(
            f"A {noun} needs the run's data to answer. Check the other one with --baseline {runs[0].folder}."
        )

    def scores(model: str) -> list[dict[str, Score | None]]:
        own = {"task": plan.task_rules.model_task, **given}
        if is_function_name(model) or is_url(model):  # A checkpoint tells its own kind of scores.
            own.setdefault("multi_label", plan.decision.multi_label)
        try:
            victim = load_victim(model, **own)
        except NeedsLabels:
            own["labels"] = plan.decision.classes
            victim = load_victim(model, **own)
        with serving(None, Limits()) as prepare:
            prepare(victim)
            return [transfer_scores(run, victim, threshold) for run in runs]

    return list(map(scores, options.model))
