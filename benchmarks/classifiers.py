"""The classifier attacks on SST-2's development set, against the reference victim.

    python benchmarks/classifiers.py DATA/sst2/dev.tsv [peers] [rankings] [words]

Results go to runs/benchmarks/classifiers as they come, and a second call goes on from there.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import Row, average, print_table, rate, run
from textattack.attack_recipes import DeepWordBugGao2018, Pruthi2019
from textattack.models.wrappers import HuggingFaceModelWrapper
from textattack.shared.utils import set_seed

from textattack_probe import load_dataset, load_victim
from textattack_probe.attack_recipes import ProbeChar, ProbeWord, ProbeWordPos
from textattack_probe.rankings import RANKINGS

VICTIM = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
HEADER = ["Attack", "Rows", "Success", "Negative", "Positive", "Words", "Characters", "Queries", "Passes", "Seconds"]

Plan = Iterator[tuple[str, Callable[[], Any], int]]


class AsShipped(HuggingFaceModelWrapper):
    """The stock wrapper, which pads to 512 tokens, on our victim's meter."""

    def __init__(self, victim: Any) -> None:
        super().__init__(victim.model, victim.tokenizer)
        self.meter = victim.meter

    def __call__(self, texts: list[str]) -> Any:
        with self.meter.running(len(texts)):
            return super().__call__(texts)


def peers(victim: Any) -> Plan:
    yield "probe-char", partial(ProbeChar.build, victim), 200
    yield "deepwordbug, padding mended", partial(DeepWordBugGao2018.build, victim), 200
    yield "probe-char, one word", partial(ProbeChar.build, victim, max_words=1), 40
    yield "pruthi, padding mended", partial(Pruthi2019.build, victim), 40
    for rows, name, recipe in [(10, "deepwordbug", DeepWordBugGao2018), (3, "pruthi", Pruthi2019)]:
        yield f"{name}, as shipped", partial(recipe.build, AsShipped(victim)), rows
        yield f"{name}, padding mended", partial(recipe.build, victim), rows
        yield "probe-char", partial(ProbeChar.build, victim), rows


def rankings(victim: Any) -> Plan:
    for ranking in RANKINGS:
        yield ranking, partial(ProbeChar.build, victim, ranking=ranking, max_words=3, max_candidates=8), 200


def words(victim: Any) -> Plan:
    for name, recipe in [("probe-word", ProbeWord), ("probe-word-pos", ProbeWordPos)]:
        yield f"{name}, guarded", partial(recipe.build, victim, preserve_meaning=True), 60
        yield name, partial(recipe.build, victim), 60


def line(name: str, rows: list[Row]) -> list[object]:
    attacked = [row for row in rows if row["status"] != "skipped"]
    won = [row for row in attacked if row["status"] == "successful"]
    by_class = [f"{sum(r['truth'] == c for r in won)}/{sum(r['truth'] == c for r in attacked)}" for c in (0, 1)]
    edits = [average(won, "words"), average(won, "characters")]
    cost = [average(attacked, "queries", 0), average(attacked, "passes", 0), average(attacked, "seconds", 2)]
    share = sum(row["network_seconds"] for row in attacked) / sum(row["seconds"] for row in attacked)
    return [name, len(rows), rate(len(won), len(attacked)), *by_class, *edits, *cost, f"{share:.0%}"]


def main() -> None:
    tables = {"peers": peers, "rankings": rankings, "words": words}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--out", type=Path, default=Path("runs/benchmarks/classifiers"))
    args = parser.parse_args()
    victim, dataset = load_victim(VICTIM), load_dataset(args.data)

    def measure(name: str, build: Callable[[], Any], rows: int) -> list[object]:
        set_seed(0)  # The stock recipes draw from the global generators.
        return line(name, run(args.out / f"{name}.jsonl", build, victim.meter, dataset[:rows]))

    for table in args.tables:
        print_table([*HEADER, "In network"], (measure(*step) for step in tables[table](victim)))


if __name__ == "__main__":
    main()
