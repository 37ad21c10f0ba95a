"""How an audit grows with its rows and its file, and an attack with its text.

python benchmarks/scaling.py DATA [rows] [file] [length]
"""

import csv
import json
import shutil
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from harness import CLASSIFIER, parse_arguments, print_table

from textattack_probe import load_dataset, load_victim
from textattack_probe.attack_recipes import ProbeChar

# A process starts with its parent's peak memory, so a small parent does the measuring.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(round(usage.ru_utime + usage.ru_stime), usage.ru_maxrss // 1024)"""


def tiny_victim(texts: list[str]) -> list[float]:
    """It costs next to nothing, so that all the time is the audit's."""
    return [zlib.crc32(text.encode()) / 2**32 for text in texts]


def numbered_copies(data: Path, path: Path, rows: int) -> Path:
    examples = islice(cycle(load_dataset(data / "sst2/train.csv").examples), rows)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("text", "label"))
        writer.writerows((f"{example.texts[0]} {number}", example.truth) for number, example in enumerate(examples))
    return path


def audit_costs(path: Path, run: Path, size: int) -> list[str]:
    """The seconds of processor time and the peak MiB of a whole command."""
    shutil.rmtree(run, ignore_errors=True)
    options = ["-n", str(size), "--attack", "probe-char^ranking='random'", "--out", run]
    command = [sys.executable, "-m", "textattack_probe", "audit", f"{__file__}:tiny_victim", path, *options]
    return subprocess.check_output([sys.executable, "-c", MEASURE, *command], text=True).split()


def by_rows(data: Path, out: Path) -> Iterator[list[object]]:
    path = numbered_copies(data, out / "rows.csv", 10_000)
    for size in (1000, 10_000):
        costs = audit_costs(path, run := out / str(size), size)
        yield [size, *costs, f"{json.loads((run / 'summary.json').read_text())['attack_seconds']:.1f}"]


def by_file(data: Path, out: Path) -> Iterator[list[object]]:
    """20 rows of a small file, and of one of 200 MB."""
    for rows in (1000, 1_725_000):
        path = numbered_copies(data, out / f"file-{rows}.csv", rows)
        yield [rows, f"{path.stat().st_size / 1e6:.1f}", *audit_costs(path, out / f"file-{rows}", 20)]


def by_length(data: Path) -> Iterator[list[object]]:
    """The longest reviews, cut to a length, and attacked for at most 17 queries."""
    victim, texts = load_victim(CLASSIFIER), [e.texts[0].split() for e in load_dataset(data / "imdb.csv").examples]
    attack = ProbeChar.build(victim)
    attack.goal_function.query_budget = 17
    for length in (100, 200, 400, 800):
        outside = queries = 0.0
        for words in sorted(texts, key=len)[-2:]:
            label = int(victim([text := " ".join(words[:length])]).argmax())
            started = time.perf_counter() - victim.meter.seconds
            queries += attack.attack(text, label).num_queries
            outside += time.perf_counter() - victim.meter.seconds - started
        yield [length, f"{1000 * outside / queries:.1f}"]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["rows", "file", "length"], "scaling")
    if "rows" in args.tables:
        print_table(["Rows", "CPU seconds", "Peak MiB", "Seconds attacking"], by_rows(args.data, args.out))
    if "file" in args.tables:
        print_table(["Rows in the file", "MB", "CPU seconds", "Peak MiB"], by_file(args.data, args.out))
    if "length" in args.tables:
        print_table(["Words", "Milliseconds outside the network, a query"], by_length(args.data))
