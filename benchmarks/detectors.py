"""Two detectors as they would be deployed: a TF-IDF spam filter, and a multi-label toxicity model with a threshold.

python benchmarks/detectors.py DATA [spam] [toxicity] [--rows N]
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pandas
import torch
import transformers
from harness import NO_TIME_LIMIT, TINY_BERT, command, parse_arguments, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

import textattack_probe
from textattack_probe.api.check_run import CheckRun
from textattack_probe.audit.storage.store import Run
from textattack_probe.report.wording import number, with_interval

THRESHOLD = 0.3
HARMLESS_ROWS = 1200

# Whether the model flags each text, asked without this package.
Flags = Callable[[list[str]], Sequence[bool]]


def messages(data: Path) -> pandas.DataFrame:
    rows = textattack_probe.load_dataset(data / "sms.tsv").examples
    return pandas.DataFrame([(one.truth.name, *one.texts) for one in rows], columns=["label", "text"]).drop_duplicates()


def spam(data: Path, out: Path, rows: int) -> tuple[CheckRun, Flags]:
    """As the notebook has it."""
    train, test = train_test_split(messages(data), test_size=0.4, random_state=0)
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=100)).fit(train.text, train.label)
    run = textattack_probe.check(
        model, test, detect="spam", n=rows, out=out / f"spam-{rows}", max_seconds=NO_TIME_LIMIT
    )
    return run, lambda texts: model.predict(texts) == "spam"


def toxicity(data: Path, out: Path, rows: int) -> tuple[CheckRun, Flags]:
    toxic = pandas.read_csv(data / "noisyhate.csv").drop(columns="perturbed_version")
    harmless = messages(data).query("label == 'ham'")[["text"]].head(HARMLESS_ROWS)
    comments = pandas.concat([toxic.rename(columns={"clean_version": "text"}), harmless]).fillna(0)
    train, test = train_test_split(comments.drop_duplicates("text"), test_size=0.25, random_state=0)
    train.to_csv(out / "comments-train.csv", index=False)
    test.to_csv(out / "comments-test.csv", index=False)
    model, run = out / "toxicity-model", out / f"toxicity-{rows}"
    command("train", TINY_BERT, out / "comments-train.csv", "--out", model, "--epochs", 8, "--learning-rate", 3e-4)
    options = ["--detect", "toxicity", "--threshold", THRESHOLD, "--blur", "--max-seconds", NO_TIME_LIMIT]
    command("check", model, out / "comments-test.csv", "-n", rows, "--out", run, *options)

    network = transformers.AutoModelForSequenceClassification.from_pretrained(model)
    tokenizer, label = transformers.AutoTokenizer.from_pretrained(model), network.config.label2id["toxicity"]

    @torch.no_grad()
    def flags(texts: list[str]) -> list[bool]:
        logits = (
            network(**tokenizer(text, truncation=True, max_length=512, return_tensors="pt")).logits for text in texts
        )
        return [bool(row[0, label].sigmoid() >= THRESHOLD) for row in logits]

    return CheckRun(Run(run)), flags


def lines(name: str, run: CheckRun, flags: Flags) -> Iterator[list[object]]:
    summary, others = run.summary, Run(run.folder).others()
    assert others
    attacked = [result for result in run.results() if result.threat == "typos:1"]
    texts = {
        "false alarms": [result.original["text"] for result in others.results()],
        "clean": [result.original["text"] for result in attacked],
        "typos:1": [result.perturbed["text"] for result in attacked],
    }
    recounts = {row: f"{sum(flags(own))} of {len(own)}" for row, own in texts.items()}
    yield [name, "false alarms", with_interval(summary.false_alarms), recounts["false alarms"]]
    yield ["", "clean", with_interval(summary.clean), recounts["clean"]]
    for threat, score in summary.threats.items():
        yield ["", threat, with_interval(score), recounts.get(threat, ""), number(score.passes, 0)]


if __name__ == "__main__":
    tables = {"spam": spam, "toxicity": toxicity}
    args = parse_arguments(__doc__, tables, "detectors", rows=100)
    every = (line for name in args.tables for line in lines(name, *tables[name](args.data, args.out, args.rows)))
    print_table(["Detector", "Rows", "Flagged", "Recount", "Passes"], every)
