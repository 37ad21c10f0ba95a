"""The standard check of the reference classifier on SST-2, and what it costs.

    python benchmarks/standard.py DATA [--rows N]

The successes of `rephrase` go into rephrased.jsonl, so that they can be labelled by labels/README.md.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import pandas
from harness import CLASSIFIER, NO_TIME_LIMIT, parse_arguments, print_table, successes

from textattack_probe import check
from textattack_probe.api.check_run import CheckRun
from textattack_probe.report.wording import with_interval


def lines(run: CheckRun) -> Iterator[list[object]]:
    summary = run.summary
    yield ["Clean", summary.examples, with_interval(summary.clean), 1, "Not timed"]
    for threat, score in summary.threats.items():
        seconds = fmean(result.seconds for result in run.results() if result.threat == threat)
        yield [f"`{threat}`", summary.examples, with_interval(score), f"{score.passes:.0f}", f"{seconds:.2f}"]


def write_rephrasings(run: CheckRun, path: Path) -> None:
    broken = [one for one in successes(run.results()) if one.threat == "rephrase"]
    rows = sorted((int(one.id), one.truth, *one.original.values(), *one.perturbed.values()) for one in broken)
    pandas.DataFrame(rows, columns=["row", "label", "original", "text"]).to_json(path, orient="records", lines=True)


if __name__ == "__main__":
    args = parse_arguments(__doc__, [], "standard")
    folder = args.out / f"sst2-{args.rows}"
    finished = check(CLASSIFIER, args.data / "sst2/dev.tsv", n=args.rows, out=folder, max_seconds=NO_TIME_LIMIT)
    print_table(["Threat", "Rows", "Accuracy", "Passes", "Seconds a row"], lines(finished))
    write_rephrasings(finished, args.out / "rephrased.jsonl")
