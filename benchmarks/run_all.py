"""Runs the benchmarks behind docs/benchmarks.md and docs/reproductions.md, two at a time on one core each.

    python benchmarks/run_all.py DATA [NAME]... [--rows N]

Each benchmark's tables are saved as NAME.md, and its messages as NAME.log. One that has its Markdown is skipped, and a
stopped one resumes. --rows makes a trial, in a folder of its own.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import parse_arguments

from textattack_probe.utils.files import replacing

SCRIPTS = Path(__file__).parent
CORES = 2


@dataclass(frozen=True)
class Benchmark:
    """Scripts that share a folder, and so run one after the other."""

    minutes: int  # An estimate for one core, by which the longest start first.
    commands: Sequence[str]


_SEARCHES = [
    f"{rows}:{effort}"
    for rows in ("sst2:fit", "sst2:report", "banking:report", "letters:report")
    for effort in ("standard", "quick")
]
BENCHMARKS = {
    "standard": Benchmark(12, ["standard.py"]),
    "single-typos": Benchmark(10, [f"single_typos.py {' '.join(_SEARCHES)}"]),
    "fewest-edits": Benchmark(3, ["fewest_edits.py"]),
    "gate": Benchmark(6, ["gate.py"]),
    "rewrites": Benchmark(4, ["rewrites.py"]),
    "guard": Benchmark(15, ["guard.py"]),
    "distractor": Benchmark(20, ["distractor.py"]),
    "retrieval": Benchmark(20, ["retrieval.py"]),
    "taggers": Benchmark(5, ["taggers.py"]),
    "normalize": Benchmark(5, ["normalize.py"]),
    "restore": Benchmark(35, ["restore.py"]),
    "auto": Benchmark(45, ["auto.py", "shipping.py"]),
    "german": Benchmark(35, ["german.py"]),
    "bidaf-match-lstm": Benchmark(40, ["bidaf_match_lstm.py"]),  # A third of it trains the two readers.
}


def _say(line: str) -> None:
    """In one write, since two threads print."""
    print(f"{line}\n", end="", flush=True)


def run(name: str, data: Path, out: Path, options: Sequence[str]) -> bool:
    """Run a benchmark unless it is finished, and return whether it is finished now."""
    markdown, log = (out / f"{name}{suffix}" for suffix in (".md", ".log"))
    if not markdown.exists():
        _say(f"{name}: started")
        printed = []
        for command in BENCHMARKS[name].commands:
            script, *arguments = command.split()
            with log.open("a") as messages:
                done = subprocess.run(
                    [sys.executable, SCRIPTS / script, data, *arguments, *options],
                    env=os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "PYTHONIOENCODING": "utf-8"},
                    stdout=subprocess.PIPE,
                    stderr=messages,
                    encoding="utf-8",
                )
            if done.returncode:
                _say(f"{name}: failed, see {log}")
                return False
            printed.append(f"`{command}`\n{done.stdout}")
        with replacing(markdown) as file:
            file.write("\n".join(printed))
    _say(f"{name}: {markdown}")
    return True


def main() -> None:
    args = parse_arguments(__doc__, BENCHMARKS, "tables", rows=0)
    out, options = args.out, ["--out", str(args.out.parents[1])]
    if args.rows:
        (out := out / f"trial-{args.rows}").mkdir(exist_ok=True)
        options = ["--out", str(out), "--rows", str(args.rows)]
    names = sorted(dict.fromkeys(args.tables), key=lambda name: -BENCHMARKS[name].minutes)
    with ThreadPoolExecutor(CORES) as pool:
        finished = list(pool.map(lambda name: run(name, args.data, out, options), names))
    if not all(finished):
        raise SystemExit(f"{finished.count(False)} of {len(names)} benchmarks failed. The same command resumes them.")


if __name__ == "__main__":
    main()
