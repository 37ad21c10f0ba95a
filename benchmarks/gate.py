"""The regression gate: on two intent models, and on simulated pairs of models.

python benchmarks/gate.py DATA [banking] [simulation] [early] [--rows N]
"""

import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import NO_TIME_LIMIT, TINY_BERT, command, parse_arguments, print_table, rate

from textattack_probe import load_dataset
from textattack_probe.engine.stopping import STEP
from textattack_probe.metrics.regression import Verdict, judge_drop
from textattack_probe.metrics.sequential import early_verdict
from textattack_probe.transformations import Typos

# Both models get about as many steps.
EPOCHS = {"plain": 16, "augmented": 4}
TYPO_COPIES = 3
SHARE_OF_WORDS = 0.2
# The mean clean score, and the scores under noise, typos:1, typos:2 and words:2.
MEANS = np.array([0.9, 0.87, 0.5, 0.2, 0.75])
GATES = 2000


def with_typos(text: str, typos: Typos, generator: random.Random) -> str:
    def slip(word: str) -> str:
        options = typos._get_replacement_words(word) if generator.random() < SHARE_OF_WORDS else []
        return generator.choice(options or [word])

    return " ".join(map(slip, text.split()))


def training_file(name: str, data: Path, out: Path) -> Path:
    if name == "plain":
        return data / "banking77/train.csv"
    dataset, typos, generator = load_dataset(data / "banking77/train.csv"), Typos(max_candidates=32), random.Random(0)
    with (path := out / "augmented.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for example in dataset.examples:
            texts = [example.texts[0], *(with_typos(example.texts[0], typos, generator) for _ in range(TYPO_COPIES))]
            writer.writerows([text, example.truth.name] for text in texts)
    return path


def banking(data: Path, out: Path, rows: int, workers: int) -> Iterator[list[object]]:
    for name, epochs in EPOCHS.items():
        # A typo copy of a held-out row would be trained on, so the test file does the measuring.
        options = ["--epochs", epochs, "--learning-rate", 1e-3, "--hold-out", 0]
        command("train", TINY_BERT, training_file(name, data, out), "--out", out / name, *options)
    common = [data / "banking77/test.csv", "--max-seconds", NO_TIME_LIMIT, "--workers", workers]
    baseline = out / f"baseline-{rows}"
    command("check", out / "augmented", *common, "-n", rows, "--stratify", "--out", baseline)
    for name in EPOCHS:
        run = out / f"{name}-{rows}"
        status = command("check", out / name, *common, "--baseline", baseline, "--out", run)
        for condition in json.loads((run / "summary.json").read_text())["gate"]:
            yield [name, status, condition["verdict"], condition["message"]]


def simulated_gate(generator: np.random.Generator, rows: int, likeness: float, drop: float) -> bool:
    """Whether the gate fails. Two models find the same examples hard by `likeness`, and one loses `drop` at typos:1."""
    hardness = generator.random(rows)

    def scores(means: np.ndarray) -> np.ndarray:
        shared = generator.random((len(means), rows)) < likeness
        right = np.where(shared, hardness, generator.random((len(means), rows))) < means[:, None]
        noise = np.where(right[1], 1 - generator.binomial(8, 0.02, rows) / 8, generator.binomial(8, 0.2, rows) / 8)
        return np.vstack([right[0], noise, right[2:]])

    old, new = scores(MEANS), scores(MEANS - [0, 0, drop, 0, 0])
    pairs = ([((a, a), (b, b)) for a, b in zip(*both, strict=True)] for both in zip(old, new, strict=True))
    return any(judge_drop(own, len(MEANS)) == Verdict.FAILED for own in pairs)


def simulation() -> Iterator[list[object]]:
    generator = np.random.default_rng(0)
    for rows in (50, 200):
        for likeness in (0.0, 0.9):
            fails = (
                sum(simulated_gate(generator, rows, likeness, drop) for _ in range(GATES)) for drop in (0, 0.1, 0.2)
            )
            yield [rows, likeness, *(rate(count, GATES) for count in fails)]


def stopped_early(generator: np.random.Generator, score: float, threshold: float, rows: int) -> tuple[int, bool]:
    """The examples that `--stop-early` takes, and whether its verdict differs from the whole sample's."""
    ranges = [(one, one) for one in generator.permutation(np.arange(rows) < score * rows).astype(float)]
    for seen in range(STEP, rows, STEP):
        if verdict := early_verdict(ranges[:seen], rows, threshold):
            return seen, (verdict == Verdict.PASSED) != (sum(low for low, _ in ranges) >= threshold * rows)
    return rows, False


def early(rows: int) -> Iterator[list[object]]:
    generator = np.random.default_rng(0)
    for threshold, score in ((0.5, 0.3), (0.5, 0.7), (0.1, 0.3), (0.9, 0.7), (0.5, 0.495)):
        seen, wrong = zip(*(stopped_early(generator, score, threshold, rows) for _ in range(GATES)), strict=True)
        yield [threshold, score, np.median(seen), rate(sum(one <= 60 for one in seen), GATES), rate(sum(wrong), GATES)]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["banking", "simulation", "early"], "gate")
    if "banking" in args.tables:
        print_table(
            ["Model", "Exit status", "Condition", "Message"], banking(args.data, args.out, args.rows, args.workers)
        )
    if "simulation" in args.tables:
        print_table(["Rows", "Likeness", "Fails with no drop", "10 points", "20 points"], simulation())
    if "early" in args.tables:
        print_table(["Threshold", "Score", "Median rows", "Within 60 rows", "Wrong verdicts"], early(args.rows))
