"""Jia and Liang's adversaries on SQuAD, against the reference reader.

    python benchmarks/readers.py DATA/squad [released] [sentences] [add-any] [add-common]

The folder holds dev.json, addsent.json and addonesent.json. Results go to runs/benchmarks/readers as they come.
"""

import argparse
import csv
import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness import Row, average, print_table, run

from textattack_probe import load_dataset, load_victim, squad
from textattack_probe.attack_recipes import AddAny, AddCommon, AddOneSent, AddSent
from textattack_probe.audit.intervals import mean_score
from textattack_probe.victims.reader import Prediction, Reader

VICTIM = "distilbert/distilbert-base-cased-distilled-squad"
HEADER = ["Adversary", "Questions", "Clean F1", "Adversarial F1", "Queries", "Stopped by the budget"]
# The paper's full search costs some 5,000 queries where it fails. A budget can only leave the F1 higher.
SEARCHES = {"add-any": (AddAny, 30, 1000), "add-common": (AddCommon, 10, 600)}


class Remembering(Reader):
    """Answers a repeated question from memory. The sets overlap, and these tables report no times."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader.model)
        self.reader, self.meter, self.known = reader, reader.meter, {}

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[Prediction]:
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.known]
        self.known.update(zip(new, self.reader(new), strict=True))
        return [self.known[pair] for pair in pairs]


def line(name: str, rows: list[Row], budget: float = float("inf")) -> list[object]:
    clean, worst = (mean_score([pick(row["f1"]) for row in rows]) for pick in (lambda pair: pair[0], min))
    attacked = [row for row in rows if row["status"] != "skipped"]
    stopped = sum(row["status"] == "failed" and row["queries"] >= budget for row in rows)
    adversarial = f"{100 * worst.value:.1f} ({100 * worst.low:.0f}-{100 * worst.high:.0f})"
    return [name, len(rows), f"{100 * clean.value:.1f}", adversarial, average(attacked, "queries"), stopped]


def released(victim: Any, folder: Path) -> Iterator[list[object]]:
    for name in ("addonesent.json", "addsent.json"):
        scores = squad.score(victim, folder / name)
        yield [
            name,
            scores.questions,
            f"{scores.clean_f1:.2f}",
            f"{scores.adversarial_f1:.2f}",
            f"{scores.coverage:.1%}",
        ]


def sentences(victim: Any, dataset: Any, out: Path) -> Iterator[list[object]]:
    """The sentences are written once, to a review file that nobody edits, and both recipes read them from it."""
    review = out / "review.csv"
    if not review.exists():
        squad.write_review(review, dataset)
    for name, recipe in [("add-sent", AddSent), ("add-one-sent", AddOneSent)]:
        rows = run(out / f"{name}.jsonl", partial(recipe.build, victim, reviewed=review), victim.meter, dataset[:])
        yield line(name, rows)
    with review.open(encoding="utf-8-sig", newline="") as file:
        written = {row["id"] for row in csv.DictReader(file) if row["sentence"]}
    rejected = sum(row["covered"] is False and e.id in written for e, row in zip(dataset.examples, rows, strict=True))
    print(f"\nCoverage: {len(written) - rejected} of {len(dataset)}")


def search(victim: Any, dataset: Any, name: str, out: Path) -> list[object]:
    recipe, questions, budget = SEARCHES[name]
    order = random.Random(0).sample(range(len(dataset)), len(dataset))

    def build() -> Any:
        attack = recipe.build(victim)
        attack.goal_function.query_budget = budget
        return attack

    return line(name, run(out / f"{name}.jsonl", build, victim.meter, [dataset[n] for n in order[:questions]]), budget)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", default=["released", "sentences", *SEARCHES])
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks/readers"))
    args = parser.parse_args()
    victim, dataset = Remembering(load_victim(VICTIM)), load_dataset(args.folder / "dev.json")
    for table in args.tables:
        if table == "released":
            print_table(["File", "Questions", "Clean F1", "Adversarial F1", "Coverage"], released(victim, args.folder))
        elif table == "sentences":
            print_table(HEADER, sentences(victim, dataset, args.out))
        else:
            print_table(HEADER, [search(victim, dataset, table, args.out)])


if __name__ == "__main__":
    main()
