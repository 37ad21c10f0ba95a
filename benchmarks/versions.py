"""Transformers 4 against 5, and the time to start. Run `make test-5` once before, for the second environment.

    python benchmarks/versions.py [states] [start]

`start` needs this repository's history.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import CLASSIFIER, READER, print_table

ROOT = Path(__file__).parents[1]
PYTHON_4, PYTHON_5 = (ROOT / name / "bin/python" for name in (".venv", ".venv-5"))
BEFORE = "33e19bd"
ROWS = 20
REPEATS = 5
FIELDS = ("state", "score", "perturbed")
# Runs the command until a network is first called, and prints the processor seconds so far.
UNTIL_THE_FIRST_QUERY = """
import os, sys, time

def stop(*_):
    print(time.process_time(), flush=True)
    os._exit(0)

def watch(event, args):
    if event == "exec" and getattr(args[0], "co_filename", "").endswith("modeling_distilbert.py"):
        sys.modules["torch"].nn.modules.module.register_module_forward_pre_hook(stop)

sys.addaudithook(watch)
from textattack_probe.cli import main
main()
"""


def run(python: Path, source: Path, *arguments: object) -> str:
    command, variables = [python, *map(str, arguments)], os.environ | {"PYTHONPATH": str(source)}
    return subprocess.run(command, cwd=source, env=variables, stdout=subprocess.PIPE, text=True, check=True).stdout


def results(python: Path, model: str, out: Path) -> dict[tuple[str, str], dict[str, object]]:
    run(python, ROOT, "-m", "textattack_probe", "check", model, "-n", ROWS, "--out", out)
    rows = map(json.loads, (out / "results.jsonl").read_text(encoding="utf-8").splitlines())
    return {(row["id"], row["threat"]): row for row in rows}


def states(work: Path) -> Iterator[list[object]]:
    for name, model in [("classifier", CLASSIFIER), ("reader", READER)]:
        old, new = (results(python, model, work / f"{name}-{n}") for n, python in [(4, PYTHON_4), (5, PYTHON_5)])
        assert old.keys() == new.keys()
        yield [name, len(old), *(sum(old[key][field] == new[key][field] for key in old) for field in FIELDS)]


def start(work: Path) -> Iterator[list[object]]:
    (before := work / "before").mkdir()
    archive = subprocess.run(["git", "archive", BEFORE], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", before], input=archive, check=True)
    setups = {"Before, on 4": (PYTHON_4, before), "Now, on 4": (PYTHON_4, ROOT), "Now, on 5": (PYTHON_5, ROOT)}
    seconds: dict[str, list[float]] = {name: [] for name in setups}
    for repeat in range(REPEATS + 1):  # They take turns, so that all meet the same load.
        for number, (name, setup) in enumerate(setups.items()):
            command = "check", CLASSIFIER, "-n", ROWS, "--out", work / f"start-{number}-{repeat}"
            seconds[name].append(float(run(*setup, "-c", UNTIL_THE_FIRST_QUERY, *command).split()[-1]))
    for name, (_, *times) in seconds.items():  # The first round compiles the source.
        yield [name, *(f"{value:.1f}" for value in (median(times), min(times), max(times)))]


TABLES = {
    "states": (states, ["Model", "Results", "Same state", "Same score", "Same text"]),
    "start": (start, ["Setup", "Median seconds", "Least", "Most"]),
}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        with TemporaryDirectory() as folder:
            print_table(TABLES[table][1], TABLES[table][0](Path(folder)))
