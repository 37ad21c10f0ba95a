"""Jia and Liang's adversaries on SQuAD's development questions.

    python benchmarks/readers.py DATA [released] [ADVERSARY]... [compare:ADVERSARY]... [must-answer] [transfer]

An ADVERSARY alone attacks DistilBERT. With compare:, it attacks DistilBERT, RoBERTa and their ensemble on fewer
questions. must-answer is add-sent against a RoBERTa that may not decline. transfer replays the texts of the
comparisons that have been run.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from harness import READER, ROBERTA, attack_rows, parse_arguments, print_table, successes

from textattack_probe import load_dataset, load_victim, squad
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.engine.transfer import transfer_scores
from textattack_probe.metrics.audit_view import audit_view
from textattack_probe.metrics.summary import summarise
from textattack_probe.report.wording import number, percent, with_interval
from textattack_probe.runs.records import Result
from textattack_probe.runs.store import Run
from textattack_probe.victims import ExtractiveReader, ReaderEnsemble
from textattack_probe.victims.reader import Prediction, Reader

MODELS = {"distilbert": READER, "roberta": ROBERTA}
READERS = [*MODELS, "ensemble"]
MUST_ANSWER = "must-answer"


@dataclass(frozen=True)
class Adversary:
    """A sentence recipe has `fake_answers`. A search has a `budget` of queries, and what it cuts is undecided."""

    questions: int
    compared: int
    fake_answers: str | None = None
    budget: int | None = None


ADVERSARIES = {
    "add-sent": Adversary(460, 100, "standard"),
    "add-one-sent": Adversary(460, 100, "standard"),
    "add-sent-mod": Adversary(100, 100, "alternative"),
    "add-sent-diverse": Adversary(100, 100, "diverse"),
    "add-any": Adversary(30, 12, budget=1600),
    "add-common": Adversary(10, 5, budget=400),
    "add-any-guided": Adversary(60, 30, budget=600),
}
HEADER = ["Adversary", "Reader", "Questions", "Clean F1", "Adversarial F1", "No answer", "Queries", "Out of queries"]


class Remembering(Reader):
    """Reads a text once, so that the ensemble costs nothing on the sentences that its members have seen."""

    def __init__(self, reader: Any) -> None:
        super().__init__(reader.model)
        self.reader, self.meter = reader, reader.meter
        self.known: dict[tuple[str, str], Prediction] = {}

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        if new := [pair for pair in text_input_list if pair not in self.known]:
            self.known.update(zip(new, self.reader(new), strict=True))
        return [self.known[pair] for pair in text_input_list]


@cache
def reader(name: str, remembering: bool) -> Any:
    if name == "ensemble":
        return ReaderEnsemble([reader(member, remembering) for member in MODELS])
    if name == MUST_ANSWER:
        roberta = reader("roberta", False)
        return ExtractiveReader(roberta.model, roberta.tokenizer, no_answer=False)
    return Remembering(reader(name, False)) if remembering else load_victim(MODELS[name])


def attack(name: str, title: str, size: int, data: Path, out: Path) -> list[Result]:
    """Every sample is the start of one random order, so a smaller one lies within a larger."""
    whole, adversary = load_dataset(data / "squad/dev.json"), ADVERSARIES[title]
    sample, recipe = random.Random(0).sample(whole.examples, len(whole))[:size], title
    if adversary.fake_answers:
        # The sentences are written once, to a review file that nobody edits, and every reader gets them from it.
        if not (review := out / f"{adversary.fake_answers}-{size}.csv").exists():
            questions = ProbeDataset(sample, whole.input_columns, whole.task)
            squad.write_review(review, questions, fake_answers=adversary.fake_answers)
        recipe += f"^reviewed={str(review)!r}"
    victim = reader(name, adversary.budget is None)
    return attack_rows(victim, whole, sample, out / f"{name}-{title}-{size}", recipe, adversary.budget)


def lines(table: str, data: Path, out: Path) -> Iterator[list[object]]:
    title, names = table.removeprefix("compare:"), READERS if ":" in table else ["distilbert"]
    if table == MUST_ANSWER:
        title, names = "add-sent", [MUST_ANSWER]
    size = ADVERSARIES[title].questions if table == title else ADVERSARIES[title].compared
    for name in names:
        results = attack(name, title, size, data, out)
        run, won = Run(out / f"{name}-{title}-{size}"), successes(results)
        summary, view = summarise(run), audit_view(run)
        figures = view.attacks[next(iter(view.attacks))]
        scores = percent(summary.clean), with_interval(view.worst_case)
        declined = f"{sum(not result.output for result in won)}/{len(won)}"
        stopped = sum(bool(result.limit) for result in results)
        yield [title, name, size, *scores, declined, number(figures.queries), stopped, percent(figures.coverage)]


def released(data: Path) -> Iterator[list[object]]:
    for name in ("addonesent.json", "addsent.json"):
        scores = squad.score(reader("distilbert", False), data / "squad" / name)
        yield [name, f"{scores.clean_f1:.2f}", f"{scores.adversarial_f1:.2f}", f"{scores.coverage:.1%}"]


def transfer(out: Path) -> Iterator[list[object]]:
    for title in ("add-sent", "add-any", "add-any-guided"):
        size = ADVERSARIES[title].compared
        for source in READERS:
            if (folder := out / f"{source}-{title}-{size}").exists():
                run = Run(folder)
                scores = (transfer_scores(run, reader(name, True))[next(iter(run.plan.threats))] for name in READERS)
                yield [title, source, size, *map(with_interval, scores)]


def main() -> None:
    attacks = [*ADVERSARIES, *(f"compare:{title}" for title in ADVERSARIES), MUST_ANSWER]
    args = parse_arguments(__doc__, ["released", *attacks, "transfer"], "readers")
    if "released" in args.tables:
        print_table(["File", "Clean F1", "Adversarial F1", "Coverage"], released(args.data))
    if chosen := [table for table in args.tables if table in attacks]:
        print_table([*HEADER, "Coverage"], (line for table in chosen for line in lines(table, args.data, args.out)))
    if "transfer" in args.tables:
        print_table(["Adversary", "Searched against", "Questions", *READERS], transfer(args.out))


if __name__ == "__main__":
    main()
