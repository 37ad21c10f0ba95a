"""The commands' arguments, and what becomes of their errors."""

import errno
import os
import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from textattack_probe import __version__
from textattack_probe.cli import arguments as shared
from textattack_probe.cli.training_commands import defend, train
from textattack_probe.errors import ProbeError, RunBroke, first_line

REFERENCE_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
GATE_FAILED, BAD_INPUT, BROKE = 1, 2, 3

app = typer.Typer(
    help="Find out how easily a text classifier or a question-answering model is fooled.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Format(StrEnum):
    SQUAD = "squad"
    CSV = "csv"
    JSONL = "jsonl"


def _show_version(asked: bool) -> None:
    if asked:
        print(f"textattack-probe {__version__}")
        raise typer.Exit


@app.callback()
def _before_a_command(
    _: Annotated[bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def audit(
    model: shared.Model = REFERENCE_CLASSIFIER,
    data: Annotated[
        str | None, Argument(metavar="DATA", help="A data file or a hub data set. By default a bundled sample.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder. By default probe-runs/MODEL-DATA.")
    ] = None,
    size: Annotated[int, Option("-n", "--num-examples", min=1, help="Rows to sample at random.")] = 200,
    attack: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A recipe, with any ^options, in place of the preset. Repeatable."),
    ] = None,
    seed: shared.Seed = 0,
    language: shared.Language = "en",
    max_queries: Annotated[int, Option(min=2, help="For each attack on an example.")] = shared.MAX_QUERIES,
    max_seconds: Annotated[float, Option(help="For each attack on an example.")] = shared.MAX_SECONDS,
    fail_under: Annotated[
        float | None, Option(metavar="X", help="Exit with 1 if the worst-case score is below X, as 0.4 or as 40.")
    ] = None,
    workers: shared.Workers = None,
    ray_address: shared.RayAddress = None,
    text_column: shared.TextColumn = None,
    label_column: shared.LabelColumn = None,
    labels: shared.Labels = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    split: shared.Split = None,
) -> None:
    """Attack a model on a sample of your data and write a report. The same command resumes a stopped run."""
    shared.check_positive(max_seconds=max_seconds)
    if fail_under is not None and not 0 <= fail_under <= 100:
        raise ProbeError(f"--fail-under must be a share from 0 to 1 or a percentage up to 100, not {fail_under}.")
    from textattack_probe.audit.store import locked

    folder = out or Path("probe-runs", "-".join(_slug(name) for name in (model, data or "sample")))
    with locked(folder):
        from textattack_probe.audit.cluster import Cluster
        from textattack_probe.audit.planning import Request
        from textattack_probe.cli.auditing import passes_gate, run_audit

        reading = shared.reading(text_column, label_column, labels, encoding, sheet, split)
        request = Request(model, data, size, attack or (), seed, language, max_queries, max_seconds, reading)
        summary = run_audit(request, folder, Cluster(workers, ray_address))
    if fail_under is not None and not passes_gate(summary, fail_under / 100 if fail_under > 1 else fail_under):
        raise typer.Exit(GATE_FAILED)


@app.command()
def report(
    runs: shared.Runs,
    out: Annotated[Path | None, Option(help="The page. By default RUN/report.html, or comparison.html.")] = None,
) -> None:
    """Write a run's report again, or compare runs. Several get their paired differences from the first."""
    from textattack_probe.cli.reporting import report_runs

    report_runs(runs, out)


@app.command()
def transfer(
    runs: shared.Runs,
    model: Annotated[list[str], Option(help=f"{shared.MODEL} Repeatable.")],
    labels: shared.Labels = None,
) -> None:
    """Replay the runs' adversarial texts on other models. It prints the matrix of scores."""
    from textattack_probe.cli.reporting import print_transfer

    print_transfer(runs, model, shared.split_labels(labels))


@app.command()
def export(
    run: Annotated[Path, Argument(metavar="RUN", help="A folder that audit wrote.")],
    kind: Annotated[Format, Option("--format")],
    out: Annotated[Path | None, Option(help="The file. By default RUN/adversarial.*")] = None,
    successes_only: Annotated[bool, Option("--successes-only", help="Leave out the attempts that failed.")] = False,
) -> None:
    """Write a run's adversarial texts as a data file."""
    from textattack_probe.cli.reporting import export_run

    export_run(run, kind.value, out, successes_only)


app.command()(defend)
app.command()(train)


def _slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(name).name).strip("-")[:80]


def main() -> None:
    """Exit with 0 when done, 1 when a gate failed, 2 on bad input and 3 when the run broke."""
    try:
        app(prog_name="textattack-probe")
    except Exception as error:
        if os.environ.get("TEXTATTACK_PROBE_TRACEBACK"):
            import traceback

            traceback.print_exc()
        message, status = _explain(error)
        print("textattack-probe:", re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", message), file=sys.stderr)
        raise SystemExit(status) from None


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, ProbeError):
        return str(error), BAD_INPUT
    if isinstance(error, RunBroke):
        return str(error), BROKE
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"Cannot write: {error.strerror}. Finished results are kept; make room and run the same command.", BROKE
    if isinstance(error, PermissionError | NotADirectoryError | FileExistsError):
        return f"Cannot use {error.filename}: {error.strerror}.", BAD_INPUT
    return f"{type(error).__name__}: {first_line(error)} (TEXTATTACK_PROBE_TRACEBACK=1 shows where.)", BROKE
