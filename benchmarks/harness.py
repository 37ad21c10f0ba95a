"""Runs an attack over rows, writing each result as it comes, and prints Markdown tables from what was written."""

import argparse
import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any
from unittest import mock

from scipy.stats import binomtest

from textattack_probe.audit.store import Run
from textattack_probe.audit.summary import Summary, summarise
from textattack_probe.cli.app import app
from textattack_probe.models.masked_lm import MaskedLanguageModel
from textattack_probe.models.semantics import EntailmentModel, SentenceEncoder
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import character_edits, word_edits
from textattack_probe.utils.files import replacing
from textattack_probe.victims.base import Meter

Row = dict[str, Any]
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
READER = "distilbert/distilbert-base-cased-distilled-squad"


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def run(path: Path, build: Callable[[], Any], meter: Any, examples: Sequence[tuple[Any, Any]]) -> list[Row]:
    """The results for `examples`. Those already in the file are not run again."""
    rows = read_rows(path)
    if len(rows) < len(examples):
        path.parent.mkdir(parents=True, exist_ok=True)
        attack = build()
        for example, truth in examples[len(rows) :]:
            rows.append(_measure(attack, meter, example, truth))
            with path.open("a") as file:
                file.write(json.dumps(rows[-1]) + "\n")
    return rows[: len(examples)]


@contextlib.contextmanager
def _timing_helpers() -> Iterator[Meter]:
    meter = Meter()
    helpers = {MaskedLanguageModel: "fill", SentenceEncoder: "similarities", EntailmentModel: "judge"}
    with contextlib.ExitStack() as stack:
        for cls, name in helpers.items():
            stack.enter_context(mock.patch.object(cls, name, meter.running(0)(getattr(cls, name))))
        yield meter


def _measure(attack: Any, meter: Any, example: Any, truth: Any) -> Row:
    passes, network, started = meter.passes, meter.seconds, time.perf_counter()
    with _timing_helpers() as helpers:
        result = attack.attack(example, truth)
    seconds = time.perf_counter() - started
    before, after = result.original_result, result.perturbed_result
    old, new = columns_of(before.attacked_text), columns_of(after.attacked_text)
    return {
        "status": type(result).__name__.removesuffix("AttackResult").lower(),
        "truth": truth,
        "original": old,
        "perturbed": new,
        "outputs": [before.output, after.output],
        "f1": [getattr(before, "f1", None), getattr(after, "f1", None)],
        "covered": getattr(after, "had_candidates", None),
        "words": word_edits(old, new),
        "characters": character_edits(old, new),
        "queries": result.num_queries,
        "passes": meter.passes - passes,
        "screening_passes": getattr(result, "screening_passes", 0),
        "seconds": seconds,
        "network_seconds": meter.seconds - network,
        "helper_seconds": helpers.seconds,
    }


def command(*arguments: object) -> None:
    """Runs `textattack-probe` in this process, with its output on the error stream, away from the tables."""
    with contextlib.redirect_stdout(sys.stderr):
        app(list(map(str, arguments)), standalone_mode=False)


def audit(model: object, data: Path, out: Path, size: int, attacks: Sequence[str], *options: object) -> Summary:
    """With no time limit, so that the figures do not depend on the machine."""
    chosen = [part for attack in attacks for part in ("--attack", attack)]
    command("audit", model, data, "--out", out, "-n", size, "--max-seconds", 1e6, *chosen, *options)
    return summarise(Run(out))


def part_of(data: Path, out: Path, start: int, end: int) -> Path:
    """A file with some rows of SST-2's development set."""
    header, *rows = (data / "sst2/dev.tsv").read_text().splitlines(keepends=True)
    with replacing(path := out / f"dev-{start}-{end}.tsv") as file:
        file.writelines([header, *rows[start:end]])
    return path


def parse_arguments(description: str | None, tables: Iterable[str], name: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="The data folder that docs/benchmarks.md describes.")
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks", name))
    parser.add_argument("--workers", type=int, default=1, help="For the tables that run audits.")
    parser.add_argument("--rows", type=int, default=200, help="For the adaptive attacks on a defense.")
    args = parser.parse_args()
    if unknown := [table for table in args.tables if table not in parser.get_default("tables")]:
        parser.error(f"there is no table {unknown[0]}. Choose from: {', '.join(parser.get_default('tables'))}")
    args.out.mkdir(parents=True, exist_ok=True)
    return args


def rate(hits: int, total: int) -> str:
    """A share with its 95% Wilson interval."""
    low, high = binomtest(hits, total).proportion_ci(method="wilson")
    return f"{hits / total:.1%} ({low:.0%}-{high:.0%})"


def average(rows: Sequence[Row], key: str, digits: int = 1) -> str:
    return f"{mean(row[key] for row in rows):.{digits}f}" if rows else "-"


def print_table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for line in lines:
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
