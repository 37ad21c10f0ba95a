"""Checks of a French and a Spanish sentiment model, with no language given.

python benchmarks/languages.py DATA [french] [spanish] [--rows N]
"""

from pathlib import Path

import pandas
from checks import HEADER, lines
from harness import NO_TIME_LIMIT, parse_arguments, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import textattack_probe
from textattack_probe.api.check_run import CheckRun

THREATS = ["noise", "typos:1", "typos:2", "words:2", "disguise:2", "padding:20"]


def check(name: str, data: Path, out: Path, rows: int) -> CheckRun:
    train = pandas.read_csv(data / f"tweets/{name}-train.csv")
    runs_of_letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    model = make_pipeline(runs_of_letters, LogisticRegression(C=10, max_iter=1000)).fit(train.text, train.label)
    options = {"threats": THREATS, "n": rows, "out": out / f"{name}-{rows}", "max_seconds": NO_TIME_LIMIT}
    return textattack_probe.check(model, data / f"tweets/{name}-val.csv", **options)


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["french", "spanish"], "languages", rows=50)
    runs = (check(name, args.data, args.out, args.rows) for name in args.tables)
    print_table([*HEADER, "Broken by"], (line for run in runs for line in lines(str(run.summary.language), run)))
