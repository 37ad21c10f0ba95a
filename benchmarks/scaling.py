"""How an audit grows with its rows, and an attack with its text.

python benchmarks/scaling.py DATA [rows] [length]
"""

import csv
import json
import os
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


def tiny_victim(texts: list[str]) -> list[float]:
    """It costs next to nothing, so that all the time is the audit's."""
    return [zlib.crc32(text.encode()) / 2**32 for text in texts]


def by_rows(data: Path, out: Path) -> Iterator[list[object]]:
    examples = islice(cycle(load_dataset(data / "sst2/train.csv").examples), 10_000)
    with (path := out / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("text", "label"), *((f"{e.texts[0]} {n}", e.truth) for n, e in enumerate(examples))]
        )
    for size in (1000, 10_000):
        shutil.rmtree(run := out / str(size), ignore_errors=True)
        options = ["-n", str(size), "--attack", "probe-char^ranking='random'", "--out", run]
        command = [sys.executable, "-m", "textattack_probe.cli", "audit", f"{__file__}:tiny_victim", path, *options]
        started = time.perf_counter()
        usage = os.wait4(subprocess.Popen(command, stdout=sys.stderr).pid, 0)[2]
        seconds, attacking = (
            time.perf_counter() - started,
            json.loads((run / "summary.json").read_text())["attack_seconds"],
        )
        yield [size, f"{seconds:.0f}", f"{attacking:.1f}", f"{usage.ru_maxrss / 1024:.0f}"]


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
    args = parse_arguments(__doc__, ["rows", "length"], "scaling")
    if "rows" in args.tables:
        print_table(["Rows", "Seconds", "Of those, attacking", "Peak MiB"], by_rows(args.data, args.out))
    if "length" in args.tables:
        print_table(["Words", "Milliseconds outside the network, a query"], by_length(args.data))
