"""How often the regression gate fails, and how soon --stop-early decides, on simulated scores.

python benchmarks/gate.py DATA [simulation] [early] [--rows N]
"""

from collections.abc import Iterator

import numpy as np
from harness import parse_arguments, print_table, rate

from textattack_probe.engine.stopping import STEP
from textattack_probe.metrics.regression import Verdict, judge_drop
from textattack_probe.metrics.sequential import early_verdict

# The mean clean score, and the scores under noise, typos:1, typos:2 and a fourth threat.
MEANS = np.array([0.9, 0.87, 0.5, 0.2, 0.75])
# A gate takes a tenth of a second, for the permutation test of its noise score.
GATES, EARLY_CHECKS = 300, 2000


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
        seen, wrong = zip(*(stopped_early(generator, score, threshold, rows) for _ in range(EARLY_CHECKS)), strict=True)
        shares = (rate(count, EARLY_CHECKS) for count in (sum(one <= 60 for one in seen), sum(wrong)))
        yield [threshold, score, np.median(seen), *shares]


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["simulation", "early"], "gate")
    if "simulation" in args.tables:
        print_table(["Rows", "Likeness", "Fails with no drop", "10 points", "20 points"], simulation())
    if "early" in args.tables:
        print_table(["Threshold", "Score", "Median rows", "Within 60 rows", "Wrong verdicts"], early(args.rows))
