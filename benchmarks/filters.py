"""Detectors as they would be deployed: TF-IDF spam filters, and a toxicity model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas
import transformers
from harness import NO_TIME_LIMIT
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

import textattack_probe
from textattack_probe.api.check_run import CheckRun

TOXIC_BERT, SHORT = "unitary/toxic-bert", 80


@dataclass(frozen=True)
class Filter:
    model: Any
    train: pandas.DataFrame
    test: pandas.DataFrame
    options: dict[str, Any]  # for `check`
    flags: Callable[[list[str]], Sequence[bool]]  # asked without this package

    def check(self, out: Path, rows: int, data: Any = None, **options: Any) -> CheckRun:
        data = self.test if data is None else data
        return textattack_probe.check(
            self.model, data, n=rows, out=out, max_seconds=NO_TIME_LIMIT, **self.options, **options
        )


def messages(data: Path) -> pandas.DataFrame:
    rows = textattack_probe.load_dataset(data / "sms.tsv").examples
    return pandas.DataFrame([(one.truth.name, *one.texts) for one in rows], columns=["label", "text"]).drop_duplicates()


def spam(data: Path, out: Path, seed: int = 0) -> Filter:
    """As the notebook has it."""
    train, test = train_test_split(messages(data), test_size=0.4, random_state=seed)
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=100)).fit(train.text, train.label)
    return Filter(model, train, test, {"detect": "spam"}, lambda texts: model.predict(texts) == "spam")


def letters(data: Path, out: Path, seed: int = 0) -> Filter:
    """The spam filter, on runs of two to five letters."""
    words = spam(data, out, seed)
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    model = make_pipeline(runs, LogisticRegression(C=100)).fit(words.train.text, words.train.label)
    return replace(words, model=model, flags=lambda texts: model.predict(texts) == "spam")


def toxic_bert(data: Path, out: Path, seed: int = 0) -> Filter:
    """A published model, on short toxic comments and harmless messages."""
    toxic = pandas.read_csv(data / "noisyhate.csv").rename(columns={"clean_version": "text"}).assign(toxic=1)
    harmless = messages(data).query("label == 'ham'").head(len(toxic)).assign(toxic=0)
    comments = pandas.concat([toxic, harmless])[["text", "toxic"]].drop_duplicates("text")
    train, test = train_test_split(comments[comments.text.str.len() <= SHORT], test_size=0.5, random_state=seed)
    pipeline = transformers.pipeline("text-classification", TOXIC_BERT, top_k=None)

    def flags(texts: list[str]) -> list[bool]:
        return [any(one["label"] == "toxic" and one["score"] >= 0.5 for one in row) for row in pipeline(texts)]

    return Filter(TOXIC_BERT, train, test, {"detect": "toxic", "blur": True}, flags)
