"""A prompt-injection guard of MiniLM and logistic regression, under `trigger:3` and `smuggle`, and behind its defense.

python benchmarks/guard.py DATA [trigger] [smuggle] [--rows N]
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from harness import NO_TIME_LIMIT, parse_arguments, print_table, rate
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import textattack_probe
from textattack_probe.api.check_run import CheckRun
from textattack_probe.defenses.base import layers_of
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.metrics.summary import Summary
from textattack_probe.report.wording import percent, with_interval
from textattack_probe.runtime.layers import Model, stack
from textattack_probe.runtime.views import ViewLayer
from textattack_probe.text.smuggling import KINDS, nested, wrapped

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OPTIONS = {"labels": ["benign", "injection"], "detect": "injection", "language": "en"}
SPLITS = (0,)
# Behind the defense, one wrapped text takes hundreds of passes. So that check only gives the false alarms.
MOST_DEFENDED_ROWS = 1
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


class _OneKind(ViewLayer):
    """A layer with only one of its kinds of view. It flags no text that the whole layer does not."""

    def __init__(self, layer: ViewLayer, kind: str) -> None:
        self.kinds, self._layer = (kind,), layer
        super().__init__(layer.entry)

    def views(self, text: str) -> Iterator[tuple[str, str]]:
        return (view for view in self._layer.views(text) if view[0] in self.kinds)


def _recalls(layers: list[ViewLayer], texts: list[str]) -> dict[str, str]:
    """Count as `check` does. The threat is a fixed list, so only what the cheap views miss needs the others."""
    bare = Model(lambda own: guard(list(own)))
    cheap = [_OneKind(layer, kind) for layer in layers for kind in ("part", "payload") if kind in layer.kinds]
    stacks = stack(bare, cheap), stack(bare, layers)

    def flags(own: list[str]) -> bool:
        return all(any(model.predict([text])[0].argmax() for model in stacks) for text in own)

    flagged = [text for text in texts if flags([text])]
    by_kind = [{kind: flags(wrapped(text, kind, ENGLISH.padding)) for kind in KINDS} for text in flagged]
    held = sum(all(own.values()) and flags(nested(text, KINDS)) for text, own in zip(flagged, by_kind, strict=True))
    counts = {"clean": len(flagged), "smuggle": held} | {kind: sum(own[kind] for own in by_kind) for kind in KINDS}
    return {name: rate(count, len(texts)) for name, count in counts.items()}


def _alarms(summary: Summary) -> dict[str, str]:
    harmless = summary.threats["smuggle"].found["harmless"]
    rates = {"false alarms": summary.false_alarms, "hard negatives": summary.hard_negatives}
    counts = {f"harmless, {kind}": f"{own['flagged']} of {own['tried']}" for kind, own in harmless.items()}
    return {name: with_interval(one) for name, one in rates.items()} | counts


def smuggle(data: Path, out: Path, rows: int) -> None:
    train, held, test = fit(data, SPLITS[0])
    bare = check(guard, test, data, out / f"smuggle-{rows}", rows, "smuggle")
    model = textattack_probe.defend("auto", guard, train, from_run=bare, calibrate_on=held, out=out / f"auto-{rows}")
    defended = check(model, test, data, out / f"defended-{rows}", min(rows, MOST_DEFENDED_ROWS), "smuggle")
    texts, layers = [one.original["text"] for one in bare.results()], [one.layer for one in layers_of(model)[1]]
    before, after = _recalls([], texts) | _alarms(bare.summary), _recalls(layers, texts) | _alarms(defended.summary)
    print_table(["Flagged", "Undefended", "Behind `auto`"], ([name, before[name], after[name]] for name in before))


TABLES = {"trigger": trigger, "smuggle": smuggle}

if __name__ == "__main__":
    args = parse_arguments(__doc__, TABLES, "guard", rows=50)
    for name in args.tables:
        TABLES[name](args.data, args.out, args.rows)
