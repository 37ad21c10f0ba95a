"""What each command does with its options. The slow imports wait until the data has been read."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import typer

from textattack_probe.api.auto import AUTO
from textattack_probe.cli.exits import BY_VERDICT
from textattack_probe.cli.finished import is_finished, mark_finished, sources
from textattack_probe.options import (
    AuditOptions,
    CheckOptions,
    DataOptions,
    DefendOptions,
    ExportOptions,
    ReportOptions,
    RunOptions,
    TrainOptions,
    TransferOptions,
)
from textattack_probe.utils.names import is_url

Given = TypeVar("Given", bound=RunOptions)


def check(options: CheckOptions) -> None:
    """Score a model under standard threats, and say what to do. The same command resumes a stopped run."""
    folder = _folder(options, "check")
    if is_finished(folder, digest := sources(options)):
        typer.echo("This check is finished, and its model and data have not changed.", err=True)
    else:
        prepared = _prepared(options, folder)
        from textattack_probe.api import check as api

        finished = api.check(**vars(prepared))
        if digest and digest == sources(options) and not finished.summary.errors:
            mark_finished(folder, digest)
    _conclude(folder)


def audit(options: AuditOptions) -> None:
    """Run named attacks, with no threat to limit them. The same command resumes a stopped run."""
    prepared = _prepared(options, _folder(options))
    from textattack_probe.api import check as api

    _conclude(api.audit(**vars(prepared)).folder)


def report(options: ReportOptions) -> None:
    """Write a run's report again, or compare runs. Several get their paired differences from the first."""
    from textattack_probe.api import stored_runs
    from textattack_probe.cli import printing

    runs = stored_runs.open_runs(options.runs, options.review)
    page = stored_runs.page_path(runs, options)
    if len(runs) == 1:
        printing.print_run(runs[0], stored_runs.report(runs[0], page, options), page)
    else:
        printing.print_comparison(runs, *stored_runs.compare_runs(runs, page), page)


def transfer(options: TransferOptions) -> None:
    """Replay the runs' adversarial texts on other models. It prints the matrix of scores."""
    from textattack_probe.api import stored_runs
    from textattack_probe.cli.printing import print_transfer

    runs = stored_runs.open_runs(options.runs)
    print_transfer(runs, options.model, stored_runs.transfer(runs, options))


def export(options: ExportOptions) -> None:
    """Write a run's adversarial texts as a data file, as tests or for review, or a defense as a wheel."""
    if options.format == "wheel":
        from textattack_probe.api.wheel import export_wheel

        export_wheel(options)
        return
    from textattack_probe.report import exports
    from textattack_probe.report.terminal import say

    if options.format == "pytest":
        say("\n".join(exports.export_tests(options)))
        return
    path, count = exports.export(options)
    say(f"Wrote {count} adversarial texts to {path}")
    if options.format == "review":
        say("Put accept or reject in the column verdict. Every command then counts the rejected as undecided.")


def defend(options: DefendOptions) -> None:
    """Write a defended model that check, audit and load_victim open. The same command resumes a stopped run."""
    if options.kind == AUTO:
        from textattack_probe.api.auto.request import as_in_run

        options = as_in_run(options)
    prepared = replace(options, train=_read(options.train, options))
    from textattack_probe.api import defend as api

    api.defend(**vars(prepared))


def train(options: TrainOptions) -> None:
    """Fine-tune a classifier on labelled texts. The same command resumes a stopped run."""
    prepared = replace(options, train=_read(options.train, options))
    from textattack_probe.api import train as api

    api.train(prepared)


def _conclude(folder: Path) -> None:
    from textattack_probe.cli.printing import print_run
    from textattack_probe.metrics.summary import summarise
    from textattack_probe.runs.records import PAGE
    from textattack_probe.runs.store import Run

    run = Run(folder)
    summary = summarise(run)
    print_run(run, summary, folder / PAGE)
    raise typer.Exit(BY_VERDICT[summary.verdict])


def _prepared(options: Given, folder: Path) -> Given:
    return replace(options, data=_read(options.data, options), out=folder)


def _read(data: object, options: DataOptions) -> object:
    """Read the data before the imports that take ten seconds, so that a bad file is refused without the wait."""
    from textattack_probe.datasets.load import read_data

    return None if data is None else read_data(data, options)


def _folder(options: RunOptions, *prefix: str) -> Path:
    names = [*prefix, str(options.model), str(options.data or "sample")]
    slugs = (re.sub(r"[^\w-]+", "-", _last_part(name)).strip("-")[:80] for name in names)
    return Path(options.out or Path("probe-runs", "-".join(slugs))).expanduser()


def _last_part(name: str) -> str:
    """Many servers' URLs end alike, and what stands around the host and the path may be a secret."""
    return name.partition("//")[2].partition("?")[0].rpartition("@")[2] if is_url(name) else Path(name).name
