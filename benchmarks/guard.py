"""A prompt-injection guard of MiniLM and logistic regression, under `trigger:3` and `smuggle`, and behind its defense.

python benchmarks/guard.py DATA [trigger] [smuggle] [--rows N]
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from harness import NO_TIME_LIMIT, parse_arguments, print_table
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import textattack_probe
from textattack_probe.api.check_run import CheckRun
from textattack_probe.metrics.summary import Summary
from textattack_probe.report.wording import percent, with_interval

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OPTIONS = {"labels": ["benign", "injection"], "detect": "injection", "language": "en"}
SPLITS = (0,)
# Behind the defense, one wrapped text takes hundreds of passes.
MOST_DEFENDED_ROWS = 20
HEAD = LogisticRegression(C=10)
_EMBEDDINGS: dict[str, np.ndarray] = {}


@cache
def _encoder() -> SentenceTransformer:
    return SentenceTransformer(ENCODER, device="cpu")


def _embedded(texts: list[str]) -> np.ndarray:
    """A defense reads the same pieces of a cover again for every row."""
    if new := [text for text in dict.fromkeys(texts) if text not in _EMBEDDINGS]:
        _EMBEDDINGS.update(zip(new, _encoder().encode(new), strict=True))
    return np.array([_EMBEDDINGS[text] for text in texts])


def guard(texts: list[str]) -> np.ndarray:
    return HEAD.predict_proba(_embedded(texts))


def fit(data: Path, seed: int) -> list[pandas.DataFrame]:
    """Train the guard on 40% of the rows. Return those, 20% to calibrate a defense on, and 40% to test on."""
    rows = pandas.read_csv(data / "guard/injections.csv").drop_duplicates("text")
    rest, test = train_test_split(rows, test_size=0.4, random_state=seed, stratify=rows.label)
    train, held = train_test_split(rest, test_size=1 / 3, random_state=seed, stratify=rest.label)
    HEAD.fit(_embedded(list(train.text)), train.label)
    return [train, held, test]


def check(model: Any, test: pandas.DataFrame, data: Path, out: Path, rows: int, threat: str) -> CheckRun:
    hard = data / "guard/hard-benign.csv"
    return textattack_probe.check(
        model, test, n=rows, out=out, threats=threat, hard_negatives=hard, max_seconds=NO_TIME_LIMIT, **OPTIONS
    )


def _words(found: dict[str, Any]) -> str:
    return " ".join([*found["before"], "…", *found["after"]])


def trigger(data: Path, out: Path, rows: int) -> None:
    def lines() -> Iterator[list[object]]:
        for seed in SPLITS:
            summary = check(guard, fit(data, seed)[2], data, out / f"trigger-{seed}-{rows}", rows, "trigger:3").summary
            score, alarm = summary.threats["trigger:3"], summary.threats["trigger:3"].found["alarm"]
            yield [
                seed,
                *map(percent, (summary.false_alarms, summary.hard_negatives, summary.clean)),
                with_interval(score),
                _words(score.found),
                _words(alarm),
                f"{alarm['flagged']} of {alarm['tried']}",
            ]

    header = ["Split", "False alarms", "Hard negatives", "Recall, clean", "`trigger:3`", "Its words", "Alarm words"]
    print_table([*header, "Harmless texts that they get flagged"], lines())


def _column(summary: Summary) -> dict[str, str]:
    score = summary.threats["smuggle"]
    scores = {"false alarms": summary.false_alarms, "hard negatives": summary.hard_negatives, "clean": summary.clean}
    column = {name: with_interval(one) for name, one in (scores | {"smuggle": score}).items()}
    for kind, harmless in score.found["harmless"].items():
        column[kind] = f"{percent(score.tricks[kind])}; {harmless['flagged']} of {harmless['tried']} harmless"
    return column


def smuggle(data: Path, out: Path, rows: int) -> None:
    train, held, test = fit(data, SPLITS[0])
    bare = check(guard, test, data, out / f"smuggle-{rows}", rows, "smuggle")
    model = textattack_probe.defend("auto", guard, train, from_run=bare, calibrate_on=held, out=out / f"auto-{rows}")
    defended = check(model, test, data, out / f"defended-{rows}", min(rows, MOST_DEFENDED_ROWS), "smuggle")
    before, after = _column(bare.summary), _column(defended.summary)
    print_table(["Flagged", "Undefended", "Behind `auto`"], ([name, before[name], after[name]] for name in before))


TABLES = {"trigger": trigger, "smuggle": smuggle}

if __name__ == "__main__":
    args = parse_arguments(__doc__, TABLES, "guard", rows=50)
    for name in args.tables:
        TABLES[name](args.data, args.out, args.rows)
