"""What a standard check costs.

    python benchmarks/speed.py DATA [released] [sst2] [imdb] [--rows N]

`released` is the default audit of release 0.1.0, on a quarter of the rows. It needs this repository's history.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from harness import CLASSIFIER, parse_arguments, print_table

from textattack_probe import check, load_victim
from textattack_probe.report.wording import with_interval

RELEASE = "8598942"
FILES = {"sst2": "sst2/dev.tsv", "imdb": "imdb.csv"}


def released(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    """Only the attacks' own seconds count."""
    folder, rows = out.resolve() / f"released-{rows}", rows // 4
    with TemporaryDirectory() as source:
        archive = subprocess.run(["git", "archive", RELEASE], capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
        audit = ["audit", CLASSIFIER, data.resolve() / FILES["sst2"], "-n", str(rows), "--out", folder]
        command, variables = (
            [sys.executable, "-c", "from textattack_probe.cli import main; main()", *audit],
            os.environ | {"PYTHONPATH": source},
        )
        subprocess.run(command, cwd=source, env=variables, stdout=sys.stderr, check=True)
    seconds = sum(json.loads(line)["seconds"] for line in (folder / "results.jsonl").read_text().splitlines())
    yield ["released", "all", rows, "", "", "", f"{seconds / rows:.2f}", ""]


def standard(name: str, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    """At the default limits. All of the call counts, with the loading of the helpers and the report."""
    if (folder := out / f"{name}-{rows}").exists():
        raise SystemExit(f"A resumed run cannot be timed. Delete {folder}.")
    victim, started = load_victim(CLASSIFIER), time.perf_counter()
    run = check(victim, data / FILES[name], n=rows, out=folder)
    seconds, summary = time.perf_counter() - started, run.summary
    share = f"{victim.meter.seconds / seconds:.0%}"
    yield [name, "clean, and all", rows, with_interval(summary.clean), "", "", f"{seconds / rows:.2f}", share]
    for threat, score in summary.threats.items():
        own = fmean(result.seconds for result in run.results() if result.threat == threat)
        yield ["", threat, "", with_interval(score), score.undecided, f"{score.passes:.0f}", f"{own:.2f}", ""]


def lines(name: str, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    return released(data, out, rows) if name == "released" else standard(name, data, out, rows)


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["released", *FILES], "speed")
    header = ["Run", "Threat", "Rows", "Score", "Undecided", "Passes", "Seconds a row", "In the victim"]
    print_table(header, (line for name in args.tables for line in lines(name, args.data, args.out, args.rows)))
