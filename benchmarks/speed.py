"""What a standard check costs.

    python benchmarks/speed.py DATA [before] [sst2] [imdb] [--rows N]

`before` sets the processor time on SST-2 beside that of release 0.3.0. It needs this repository's history.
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

from textattack_probe import check, load_dataset, load_victim
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.report.wording import with_interval

ROOT, BEFORE = Path(__file__).parents[1], "33e19bd"
FILES = {"sst2": "sst2/dev.tsv", "imdb": "imdb.csv"}
# Prints the processor seconds for loading the helpers of the word swaps, and those for the check after that.
TIMED = """
import json, sys, time
from textattack_probe import check, load_victim

victim, times = load_victim(sys.argv[1]), [time.process_time()]
guessing = lambda texts: [[0.9, 0.1] if "big" in text else [0.1, 0.9] for text in texts]
check(guessing, [("the people quickly started a big journey", 0)], threats="words:2")
times.append(time.process_time())
run = check(victim, [tuple(row) for row in json.loads(sys.argv[2])], max_seconds=1e6)
passes = {name: round(score.passes) for name, score in run.summary.threats.items()}
print(json.dumps([times[1] - times[0], time.process_time() - times[1], passes]))
"""


def before(data: Path, rows: int) -> Iterator[list[object]]:
    """Both run at once, so that they meet the same load."""
    sample = draw_sample(load_dataset(data / FILES["sst2"]).examples, rows, 0)
    command = [sys.executable, "-c", TIMED, CLASSIFIER, json.dumps([(one.texts[0], int(one.truth)) for one in sample])]
    with TemporaryDirectory() as old:
        archive = subprocess.run(["git", "archive", BEFORE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", old], input=archive, check=True)
        processes = {
            name: subprocess.Popen(command, cwd=at, env=os.environ | {"PYTHONPATH": str(at)}, stdout=subprocess.PIPE)
            for name, at in {BEFORE: old, "Now": ROOT}.items()
        }
        for name, process in processes.items():
            loading, seconds, passes = json.loads(process.communicate()[0].splitlines()[-1])
            yield [name, rows, f"{seconds / rows:.2f}", f"{loading:.1f}", passes]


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


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["before", *FILES], "speed")
    for name in args.tables:
        if name == "before":
            print_table(["Source", "Rows", "Seconds a row", "Loading", "Passes"], before(args.data, args.rows))
        else:
            header = ["Run", "Threat", "Rows", "Score", "Undecided", "Passes", "Seconds a row", "In the victim"]
            print_table(header, standard(name, args.data, args.out, args.rows))
