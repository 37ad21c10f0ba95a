"""The standard scores of the reference models.

python benchmarks/checks.py DATA [bare] [explicit] [context] [distilbert] [roberta] [--rows N]
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from defenses import CORRECTORS, folder_of
from harness import CLASSIFIER, NO_TIME_LIMIT, READER, ROBERTA, parse_arguments, print_table

import textattack_probe
from textattack_probe.api.check_run import CheckRun
from textattack_probe.report.wording import difference, number, percent, with_interval
from textattack_probe.runs.records import UNDEFENDED

READERS = {"distilbert": READER, "roberta": ROBERTA}
HEADER = ["Model", "Threat", "Score", "Undecided", "Abstained", "Wrong", "Beside no defense", "Coverage", "Passes"]


def check(name: str, data: Path, out: Path, rows: int, workers: int) -> CheckRun:
    folder = out / f"{name}-{rows}"
    model, examples = (READERS[name], "squad/dev.json") if name in READERS else (CLASSIFIER, "sst2/dev.tsv")
    if name in CORRECTORS:
        model = folder_of(name, data, out)
        if not (folder / UNDEFENDED).exists():
            # The check would repeat this run. It makes sure that the copy has the same model, rows and threats.
            shutil.copytree(check("bare", data, out, rows, workers).folder, folder / UNDEFENDED)
    return textattack_probe.check(
        model, data / examples, n=rows, out=folder, workers=workers, max_seconds=NO_TIME_LIMIT
    )


def lines(name: str, run: CheckRun) -> Iterator[list[object]]:
    summary = run.summary
    changes = {row: difference(effect.change) for row, effect in (summary.defense or {}).items()}
    clean = [with_interval(summary.clean), "", percent(summary.clean_abstained), "", changes.get("clean", "")]
    yield [name, "none", *clean, "", f"{summary.attack_seconds / 60:.0f} minutes in all"]
    for threat, score in summary.threats.items():
        split = [with_interval(score.abstained), with_interval(score.wrong), changes.get(threat, "")]
        costs = [percent(score.coverage), number(score.passes, 0), score.broken_by]
        yield ["", threat, with_interval(score), score.undecided, *split, *costs]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["bare", "explicit", "context", *READERS], "checks", rows=100)
    runs = ((name, check(name, args.data, args.out, args.rows, args.workers)) for name in args.tables)
    print_table([*HEADER, "Broken by"], (line for name, run in runs for line in lines(name, run)))
