"""The classifier attacks on SST-2's development set, beside the stock recipes, against the reference victim.

    python benchmarks/classifiers.py DATA [peers] [shipped] [shipped-pruthi] [rankings] [words] [min-edit] ...

The guard is off unless a table's name says otherwise.
"""

import contextlib
import csv
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any
from unittest import mock

from harness import (
    CLASSIFIER,
    attack_rows,
    attacked,
    average,
    parse_arguments,
    print_table,
    success_by_class,
    successes,
)
from matplotlib.figure import Figure
from textattack.models.wrappers import HuggingFaceModelWrapper

from textattack_probe import load_dataset, load_victim
from textattack_probe.models.masked_lm import MaskedLanguageModel
from textattack_probe.models.semantics import EntailmentModel, SentenceEncoder
from textattack_probe.rankings import RANKINGS
from textattack_probe.runs.records import Result
from textattack_probe.runs.store import Run
from textattack_probe.victims.base import Meter

HEADER = ["Attack", "Rows", "Success", "Negative", "Positive", "Words", "Characters", "Queries", "Passes", "Seconds"]
EFFORTS = (12, 50, 120, 200)


@dataclass(frozen=True)
class Line:
    name: str
    attack: str
    rows: int
    as_shipped: bool = False


def unguarded(recipe: str, **options: Any) -> str:
    return f"{recipe}^" + ",".join(
        f"{name}={value!r}" for name, value in {"preserve_meaning": False, **options}.items()
    )


class AsShipped(HuggingFaceModelWrapper):
    """The stock wrapper, which pads to 512 tokens. As a subclass, it is not swapped for our victim."""


class Tables:
    """Each method lists a table's lines."""

    def __init__(self, data: Path) -> None:
        self.victim, self.dataset = load_victim(CLASSIFIER), load_dataset(data / "sst2/dev.tsv")
        self.charmer = list(csv.DictReader((data / "sst2/charmer.csv").read_text().splitlines()))
        self.alphabet = "".join(sorted({letter for example in self.dataset.examples for letter in example.texts[0]}))

    def peers(self) -> Iterator[Line]:
        yield Line("probe-char", unguarded("probe-char"), 200)
        yield Line("deepwordbug, padding mended", "deepwordbug", 200)
        yield Line("probe-char, one word", unguarded("probe-char", max_words=1), 20)
        yield Line("pruthi, padding mended", "pruthi", 20)

    def shipped(self, recipe: str = "deepwordbug", rows: int = 10) -> Iterator[Line]:
        yield Line(f"{recipe}, as shipped", recipe, rows, as_shipped=True)
        yield Line(f"{recipe}, padding mended", recipe, rows)
        yield Line("probe-char", unguarded("probe-char"), rows)

    def shipped_pruthi(self) -> Iterator[Line]:
        return self.shipped("pruthi", 1)

    def rankings(self) -> Iterator[Line]:
        for ranking in RANKINGS:
            yield Line(ranking, unguarded("probe-char", ranking=ranking, max_words=3, max_candidates=8), 200)

    def words(self) -> Iterator[Line]:
        return (Line(recipe, unguarded(recipe), 60) for recipe in ("probe-word", "probe-word-pos"))

    def words_guarded(self) -> Iterator[Line]:
        return (Line(f"{recipe}, guarded", recipe, 60) for recipe in ("probe-word", "probe-word-pos"))

    def efforts(self) -> Iterator[Line]:
        """Charmer's 36 rows are the first that the victim gets right."""
        for effort in EFFORTS:
            attack = unguarded("probe-min-edit", effort=effort, alphabet=self.alphabet)
            yield Line(f"probe-min-edit, effort {effort}", attack, int(self.charmer[-1]["row"]) + 1)

    def min_edit(self) -> Iterator[Line]:
        yield Line("probe-min-edit", unguarded("probe-min-edit", alphabet=self.alphabet), 200)

    def screened(self) -> Iterator[Line]:
        yield Line("probe-char", unguarded("probe-char"), 60)
        yield Line("probe-char, screened", unguarded("probe-char", screen=True), 60)

    def measure(self, line: Line, out: Path) -> list[object]:
        """The shares of the time are known only for a run that was not resumed."""
        victim = load_victim(AsShipped(self.victim.model, self.victim.tokenizer)) if line.as_shipped else self.victim
        folder = out / f"{line.name}, {line.rows} rows"
        fresh, network, started = not folder.exists(), victim.meter.seconds, time.perf_counter()
        with timing_helpers() as helpers:
            results = attack_rows(victim, self.dataset, self.dataset.examples[: line.rows], folder, line.attack)
        if fresh:
            seconds, parts = time.perf_counter() - started, (victim.meter.seconds - network, helpers.seconds)
            (folder / "shares.json").write_text(json.dumps([f"{part / seconds:.0%}" for part in parts]))
        shares = json.loads((folder / "shares.json").read_text()) if (folder / "shares.json").exists() else []
        return [line.name, line.rows, *success_by_class(results), *costs(results), *shares]


@contextlib.contextmanager
def timing_helpers() -> Iterator[Meter]:
    meter = Meter()
    helpers = {MaskedLanguageModel: "fill", SentenceEncoder: "similarities", EntailmentModel: "judge"}
    with contextlib.ExitStack() as stack:
        for cls, name in helpers.items():
            stack.enter_context(mock.patch.object(cls, name, meter.running(0)(getattr(cls, name))))
        yield meter


def costs(results: list[Result]) -> list[str]:
    tried, won = attacked(results), successes(results)
    passes = average(tried, "passes", 0)
    if any(result.screening_passes for result in tried):
        passes += f", {average(tried, 'screening_passes', 0)} screening"
    edits = [average(won, "word_edits"), average(won, "character_edits", 2)]
    return [*edits, average(tried, "queries", 0), passes, average(tried, "seconds", 2)]


def plot_efforts(charmer: list[dict[str, str]], out: Path) -> None:
    def point(rows: list[Any], passes: str, edits: str) -> tuple[float, float]:
        return mean(float(row[passes]) for row in rows), mean(float(row[edits]) for row in rows)

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    runs = [Run(next(out.glob(f"probe-min-edit, effort {effort}, *"))) for effort in EFFORTS]
    ours = [point(successes(run.results()), "passes", "character_edits") for run in runs]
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
    for table in args.tables:
        lines = getattr(tables, table.replace("-", "_"))()
        print_table([*HEADER, "In the victim", "In helpers"], (tables.measure(line, args.out) for line in lines))
    if "efforts" in args.tables:
        plot_efforts(tables.charmer, args.out)


if __name__ == "__main__":
    main()
