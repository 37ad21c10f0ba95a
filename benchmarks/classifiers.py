"""The classifier attacks on SST-2's development set, beside the stock recipes, against the reference victim.

    python benchmarks/classifiers.py DATA [peers] [shipped] [shipped-pruthi] [rankings] [words] [min-edit] ...

Results go to runs/benchmarks/classifiers as they come, and a second call goes on from there.
"""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from harness import CLASSIFIER, Row, average, parse_arguments, print_table, rate, read_rows, run
from matplotlib.figure import Figure
from textattack.attack_recipes import DeepWordBugGao2018, Pruthi2019
from textattack.models.wrappers import HuggingFaceModelWrapper
from textattack.shared.utils import set_seed

from textattack_probe import load_dataset, load_victim
from textattack_probe.attack_recipes import ProbeChar, ProbeMinEdit, ProbeWord, ProbeWordPos
from textattack_probe.rankings import RANKINGS

HEADER = ["Attack", "Rows", "Success", "Negative", "Positive", "Words", "Characters", "Queries", "Passes", "Seconds"]
EFFORTS = (12, 50, 200)
Plan = Iterator[tuple[str, Callable[[], Any], int]]


class AsShipped(HuggingFaceModelWrapper):
    """The stock wrapper, which pads to 512 tokens, on our victim's meter."""

    def __init__(self, victim: Any) -> None:
        super().__init__(victim.model, victim.tokenizer)
        self.meter = victim.meter

    def __call__(self, texts: list[str]) -> Any:
        with self.meter.running(len(texts)):
            return super().__call__(texts)


class Tables:
    """Each method lists attacks with the number of rows to run them on."""

    def __init__(self, data: Path) -> None:
        self.victim, self.dataset = load_victim(CLASSIFIER), load_dataset(data / "sst2/dev.tsv")
        self.charmer = list(csv.DictReader((data / "sst2/charmer.csv").read_text().splitlines()))
        self.alphabet = "".join(sorted({letter for example in self.dataset.examples for letter in example.texts[0]}))

    def ours(self, recipe: Any, **options: Any) -> Callable[[], Any]:
        return partial(recipe.build, self.victim, **options)

    def peers(self) -> Plan:
        yield "probe-char", self.ours(ProbeChar), 200
        yield "deepwordbug, padding mended", self.ours(DeepWordBugGao2018), 200
        yield "probe-char, one word", self.ours(ProbeChar, max_words=1), 20
        yield "pruthi, padding mended", self.ours(Pruthi2019), 20

    def shipped(self, name: str = "deepwordbug", recipe: Any = DeepWordBugGao2018, rows: int = 10) -> Plan:
        yield f"{name}, as shipped", partial(recipe.build, AsShipped(self.victim)), rows
        yield f"{name}, padding mended", self.ours(recipe), rows
        yield "probe-char", self.ours(ProbeChar), rows

    def shipped_pruthi(self) -> Plan:
        return self.shipped("pruthi", Pruthi2019, 1)

    def rankings(self) -> Plan:
        for ranking in RANKINGS:
            yield ranking, self.ours(ProbeChar, ranking=ranking, max_words=3, max_candidates=8), 200

    def words(self) -> Plan:
        yield "probe-word", self.ours(ProbeWord), 60
        yield "probe-word-pos", self.ours(ProbeWordPos), 60

    def words_guarded(self) -> Plan:
        for name, build, rows in self.words():
            yield f"{name}, guarded", partial(build, preserve_meaning=True), rows

    def efforts(self) -> Plan:
        """Charmer's 36 rows are the first that the victim gets right."""
        for effort in EFFORTS:
            build = self.ours(ProbeMinEdit, effort=effort, alphabet=self.alphabet)
            yield f"probe-min-edit, effort {effort}", build, int(self.charmer[-1]["row"]) + 1

    def min_edit(self) -> Plan:
        yield "probe-min-edit", self.ours(ProbeMinEdit, alphabet=self.alphabet), 200

    def screened(self) -> Plan:
        yield "probe-char", self.ours(ProbeChar), 60
        yield "probe-char, screened", self.ours(ProbeChar, screen=True), 60


def line(name: str, rows: list[Row]) -> list[object]:
    attacked = [row for row in rows if row["status"] != "skipped"]
    won = [row for row in attacked if row["status"] == "successful"]
    by_class = [f"{sum(r['truth'] == c for r in won)}/{sum(r['truth'] == c for r in attacked)}" for c in (0, 1)]
    edits = [average(won, "words"), average(won, "characters", 2)]
    cost = [average(attacked, "queries", 0), average(attacked, "passes", 0), average(attacked, "seconds", 2)]
    if any(row.get("screening_passes") for row in attacked):
        cost[1] += f", {average(attacked, 'screening_passes', 0)} screening"
    seconds = sum(row["seconds"] for row in attacked)
    shares = [f"{sum(row[f'{part}_seconds'] for row in attacked) / seconds:.0%}" for part in ("network", "helper")]
    return [name, len(rows), rate(len(won), len(attacked)), *by_class, *edits, *cost, *shares]


def plot_efforts(charmer: list[dict[str, str]], out: Path) -> None:
    def point(rows: list[Any], passes: str, edits: str) -> tuple[float, float]:
        return mean(float(row[passes]) for row in rows), mean(float(row[edits]) for row in rows)

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    runs = [read_rows(out / f"probe-min-edit, effort {effort}.jsonl") for effort in EFFORTS]
    ours = [point([row for row in rows if row["status"] == "successful"], "passes", "characters") for rows in runs]
    peers = {"Charmer": point(charmer, "passes", "edits"), "Charmer, fast": point(charmer, "fast_passes", "fast_edits")}
    axes.plot(*zip(*ours, strict=True), "o-", color="#0072b2", label="probe-min-edit")
    axes.plot(*zip(*peers.values(), strict=True), "s", color="#d55e00", label="peers")
    for name, place in [*zip((f"effort {effort}" for effort in EFFORTS), ours, strict=True), *peers.items()]:
        axes.annotate(name, place, xytext=(4, 6), textcoords="offset points", fontsize=9)
    axes.set(xscale="log", xlim=(10, 5000), ylim=(1, None), xlabel="Passes an example", ylabel="Character edits")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(out / "min-edit.png", dpi=110)


def main() -> None:
    names = "peers shipped shipped-pruthi rankings words words-guarded efforts min-edit screened"
    args = parse_arguments(__doc__, names.split(), "classifiers")
    tables = Tables(args.data)

    def measure(name: str, build: Callable[[], Any], rows: int) -> list[object]:
        set_seed(0)  # The stock recipes draw from the global generators.
        return line(name, run(args.out / f"{name}.jsonl", build, tables.victim.meter, tables.dataset[:rows]))

    for table in args.tables:
        plan = getattr(tables, table.replace("-", "_"))()
        print_table([*HEADER, "In the victim", "In helpers"], (measure(*step) for step in plan))
    if "efforts" in args.tables:
        plot_efforts(tables.charmer, args.out)


if __name__ == "__main__":
    main()
