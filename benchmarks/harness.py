"""What the benchmarks share: their arguments, a folder that belongs to one state of the source, and Markdown tables."""

import argparse
import contextlib
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import textattack_probe
from textattack_probe.api import check as checks
from textattack_probe.cli.app import app
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.datasets.rows import Example
from textattack_probe.metrics.audit_view import AuditView, audit_view
from textattack_probe.metrics.intervals import mean_score
from textattack_probe.metrics.summary import Summary
from textattack_probe.report.wording import with_interval
from textattack_probe.runs.records import Result
from textattack_probe.runs.store import Run
from textattack_probe.utils.digests import digest, file_digest

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
READER = "distilbert/distilbert-base-cased-distilled-squad"
# So that no figure depends on the machine's speed.
NO_TIME_LIMIT = 1e6
UNLIMITED_QUERIES = 10**6
_ONLY_SHOW_RESULTS = ("report", "cli")


def source_digest(package: Path = Path(textattack_probe.__file__).parent) -> str:
    """It changes with any file of the package that can move a result."""
    files = sorted(path.relative_to(package) for path in package.rglob("*") if path.is_file())
    deciding = [path for path in files if path.parts[0] not in _ONLY_SHOW_RESULTS and "__pycache__" not in path.parts]
    return digest((path.as_posix(), file_digest(package / path)) for path in deciding)[:12]


def parse_arguments(description: str | None, tables: Iterable[str], name: str, rows: int = 200) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="The data folder that docs/benchmarks.md describes.")
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"))
    parser.add_argument("--workers", type=int, default=1, help="For the tables that run whole audits or checks.")
    parser.add_argument("--rows", type=int, default=rows, help="For checks, and for the attacks on a defense.")
    args = parser.parse_args()
    if unknown := [table for table in args.tables if table not in parser.get_default("tables")]:
        parser.error(f"there is no table {unknown[0]}. Choose from: {', '.join(parser.get_default('tables'))}")
    if not args.data.is_dir():
        parser.error(f"{args.data} is not a folder. docs/benchmarks.md lists the files that it needs.")
    args.out = args.out / source_digest() / name
    args.out.mkdir(parents=True, exist_ok=True)
    return args


def command(*arguments: object) -> int:
    """Runs `textattack-probe` in this process, with its output away from the tables, and returns its exit status."""
    with contextlib.redirect_stdout(sys.stderr):
        return app(list(map(str, arguments)), standalone_mode=False) or 0


def audit(
    model: Any, data: Any, out: Path, size: int, attacks: Sequence[str], **options: Any
) -> tuple[Summary, AuditView]:
    """The library's audit, without a time limit."""
    run = checks.audit(model, data, out=out, n=size, attack=attacks, max_seconds=NO_TIME_LIMIT, **options)
    return run.summary, audit_view(Run(out))


def attack_rows(
    model: Any, whole: ProbeDataset, rows: Sequence[Example], out: Path, attack: str, queries: int | None = None
) -> list[Result]:
    """One attack's results on exactly these rows, in their order."""
    data = ProbeDataset(rows, whole.input_columns, whole.task, whole.label_names)
    audit(model, data, out, len(rows), [attack], max_queries=queries or UNLIMITED_QUERIES)
    by_id = {result.id: result for result in Run(out).results()}
    if errors := [result.error for result in by_id.values() if result.error]:
        raise SystemExit(f"{attack} ended in an error on {len(errors)} rows: {errors[0]}")
    return [by_id[example.id] for example in rows]


def attacked(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.status != "skipped"]


def successes(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.status == "succeeded"]


def rate(hits: int, total: int) -> str:
    """A share with its 95% interval."""
    return with_interval(mean_score([1] * hits + [0] * (total - hits)))


def average(results: Sequence[Result], field: str, digits: int = 1) -> str:
    return f"{mean(result[field] for result in results):.{digits}f}" if results else "-"


def print_table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    with contextlib.redirect_stdout(sys.stderr):  # What the library says on the way would break the table.
        lines = list(lines)
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for line in lines:
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
