"""Jia and Liang's adversaries against DistilBERT, RoBERTa and their ensemble, on SQuAD's development questions.

    python benchmarks/readers.py DATA [add-sent] [add-one-sent] [must-answer] [transfer] [add-any] [--rows N]

must-answer is add-sent against a RoBERTa that may not decline. transfer replays add-sent's texts on the other readers.
add-any attacks only DistilBERT, on three tenths of the questions.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from harness import READER, ROBERTA, attack_rows, attacked, average, parse_arguments, print_table, successes

from textattack_probe import load_dataset, load_victim, squad
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.datasets.rows import Example
from textattack_probe.engine.transfer import transfer_scores
from textattack_probe.metrics.audit_view import audit_view
from textattack_probe.metrics.summary import summarise
from textattack_probe.report.wording import percent, with_interval
from textattack_probe.runs.store import Run
from textattack_probe.victims import ExtractiveReader, ReaderEnsemble
from textattack_probe.victims.reader import Prediction, Reader

MODELS = {"distilbert": READER, "roberta": ROBERTA}
READERS = [*MODELS, "ensemble"]
MUST_ANSWER = "must-answer"
SENTENCES = ("add-sent", "add-one-sent", MUST_ANSWER)
SEARCH_QUERIES = 1600


class Remembering(Reader):
    """Reads a text once, so that the ensemble costs nothing on the sentences that its members have seen."""

    def __init__(self, reader: ExtractiveReader) -> None:
        super().__init__(reader.model)
        self.reader, self.meter = reader, reader.meter
        self.known: dict[tuple[str, str], Prediction] = {}

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        if new := [pair for pair in text_input_list if pair not in self.known]:
            self.known.update(zip(new, self.reader(new), strict=True))
        return [self.known[pair] for pair in text_input_list]


@cache
def reader(name: str) -> Reader:
    if name == "ensemble":
        return ReaderEnsemble([reader(member) for member in MODELS])
    if name == MUST_ANSWER:
        roberta = reader("roberta").reader
        return ExtractiveReader(roberta.model, roberta.tokenizer, no_answer=False)
    return Remembering(load_victim(MODELS[name]))


def questions(data: Path, rows: int) -> tuple[ProbeDataset, list[Example]]:
    whole = load_dataset(data / "squad/dev.json")
    return whole, random.Random(0).sample(whole.examples, len(whole))[:rows]


def attack(name: str, adversary: str, data: Path, out: Path, rows: int) -> Run:
    whole, sample = questions(data, rows)
    # The sentences are written once, to a review file that nobody edits, and every reader gets them from it.
    if not (review := out / f"sentences-{rows}.csv").exists():
        squad.write_review(review, ProbeDataset(sample, whole.input_columns, whole.task))
    folder = out / f"{name}-{adversary}-{rows}"
    attack_rows(reader(name), whole, sample, folder, f"{adversary}^reviewed={str(review)!r}")
    return Run(folder)


def scores(table: str, data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    adversary, names = ("add-sent", [MUST_ANSWER]) if table == MUST_ANSWER else (table, READERS)
    for name in names:
        run = attack(name, adversary, data, out, rows)
        won = successes(run.results())
        declined = f"{sum(not result.output for result in won)} of {len(won)}"
        yield [adversary, name, percent(summarise(run).clean), with_interval(audit_view(run).worst_case), declined]


def transfer(data: Path, out: Path, rows: int) -> Iterator[list[object]]:
    for source in READERS:
        run = attack(source, "add-sent", data, out, rows)
        (threat,) = run.plan.threats
        yield [source, *(with_interval(transfer_scores(run, reader(name))[threat]) for name in READERS)]


def search(data: Path, out: Path, rows: int) -> list[object]:
    folder = out / f"distilbert-add-any-{rows}"
    results = attack_rows(READER, *questions(data, rows), folder, "add-any", SEARCH_QUERIES)
    run, queries = Run(folder), average(attacked(results), "queries", 0)
    return [rows, percent(summarise(run).clean), with_interval(audit_view(run).worst_case), queries]


if __name__ == "__main__":
    args = parse_arguments(__doc__, [*SENTENCES, "transfer", "add-any"], "readers", rows=100)
    if attacks := [table for table in args.tables if table in SENTENCES]:
        header = ["Adversary", "Reader", "Clean F1", "F1 under attack", "Successes with no answer"]
        print_table(header, (line for table in attacks for line in scores(table, args.data, args.out, args.rows)))
    if "transfer" in args.tables:
        print_table(["Found against", *READERS], transfer(args.data, args.out, args.rows))
    if "add-any" in args.tables:
        line = search(args.data, args.out, max(1, args.rows * 3 // 10))
        print_table(["Questions", "Clean F1", "Under `add-any`", "Queries"], [line])
