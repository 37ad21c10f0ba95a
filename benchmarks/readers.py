"""Jia and Liang's sentences against DistilBERT, RoBERTa and their ensemble, on SQuAD's development questions.

    python benchmarks/readers.py DATA [add-sent] [add-one-sent] [must-answer] [transfer] [--rows N]

must-answer is add-sent against a RoBERTa that may not decline. transfer replays add-sent's texts on the other readers.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from harness import READER, ROBERTA, attack_rows, parse_arguments, print_table, successes

from textattack_probe import load_dataset, load_victim, squad
from textattack_probe.datasets.examples import ProbeDataset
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


def attack(name: str, adversary: str, data: Path, out: Path, rows: int) -> Run:
    whole = load_dataset(data / "squad/dev.json")
    sample = random.Random(0).sample(whole.examples, len(whole))[:rows]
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


if __name__ == "__main__":
    args = parse_arguments(__doc__, ["add-sent", "add-one-sent", MUST_ANSWER, "transfer"], "readers", rows=100)
    if attacks := [table for table in args.tables if table != "transfer"]:
        header = ["Adversary", "Reader", "Clean F1", "F1 under attack", "Successes with no answer"]
        print_table(header, (line for table in attacks for line in scores(table, args.data, args.out, args.rows)))
    if "transfer" in args.tables:
        print_table(["Found against", *READERS], transfer(args.data, args.out, args.rows))
