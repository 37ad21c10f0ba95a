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
from statistics import mean
from typing import Any

from harness import READER, Row, average, parse_arguments, print_table, read_rows, run

from textattack_probe import attack_recipes as recipes
from textattack_probe import load_dataset, load_victim, squad
from textattack_probe.audit.intervals import mean_score
from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.text.answers import Answers
from textattack_probe.victims import ExtractiveReader, ReaderEnsemble
from textattack_probe.victims.reader import Prediction, Reader

MODELS = {"distilbert": READER, "roberta": "deepset/roberta-base-squad2"}
READERS = [*MODELS, "ensemble"]
MUST_ANSWER = "must-answer"


@dataclass(frozen=True)
class Adversary:
    """A sentence recipe has `fake_answers`. A search has a `budget` of queries, which can only leave the F1 higher."""

    recipe: Any
    questions: int
    compared: int
    fake_answers: str | None = None
    budget: int | None = None


ADVERSARIES = {
    "add-sent": Adversary(recipes.AddSent, 460, 100, "standard"),
    "add-one-sent": Adversary(recipes.AddOneSent, 460, 100, "standard"),
    "add-sent-mod": Adversary(recipes.AddSentMod, 100, 100, "alternative"),
    "add-sent-diverse": Adversary(recipes.AddSentDiverse, 100, 100, "diverse"),
    "add-any": Adversary(recipes.AddAny, 30, 12, budget=1600),
    "add-common": Adversary(recipes.AddCommon, 10, 5, budget=400),
    "add-any-guided": Adversary(recipes.AddAnyGuided, 60, 30, budget=600),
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


def with_interval(scores: list[float]) -> str:
    f1 = mean_score(scores)
    return f"{100 * f1.value:.1f} ({100 * f1.low:.0f}-{100 * f1.high:.0f})"


def attack(name: str, adversary: Adversary, size: int, data: Path, path: Path) -> list[Row]:
    """Every sample is the start of one random order, so a smaller one lies within a larger."""
    whole = load_dataset(data / "squad/dev.json")
    sample = ProbeDataset(random.Random(0).sample(whole.examples, len(whole))[:size], whole.input_columns, whole.task)
    victim = reader(name, adversary.budget is None)

    def build() -> Any:
        if adversary.fake_answers:
            # The sentences are written once, to a review file that nobody edits, and every reader gets them from it.
            if not (review := path.with_name(f"{adversary.fake_answers}-{size}.csv")).exists():
                squad.write_review(review, sample, fake_answers=adversary.fake_answers)
            return adversary.recipe.build(victim, reviewed=review)
        search = adversary.recipe.build(victim)
        search.goal_function.query_budget = adversary.budget
        return search

    return run(path, build, victim.meter, sample[:])


def lines(table: str, data: Path, out: Path) -> Iterator[list[object]]:
    title, names = table.removeprefix("compare:"), READERS if ":" in table else ["distilbert"]
    if table == MUST_ANSWER:
        title, names = "add-sent", [MUST_ANSWER]
    adversary = ADVERSARIES[title]
    size = adversary.questions if table == title else adversary.compared
    for name in names:
        rows = attack(name, adversary, size, data, out / f"{name}-{title}.jsonl")
        attacked = [row for row in rows if row["status"] != "skipped"]
        won = [row for row in rows if row["status"] == "successful"]
        scores = f"{100 * mean(row['f1'][0] for row in rows):.1f}", with_interval([min(row["f1"]) for row in rows])
        declined = f"{sum(not row['outputs'][1] for row in won)}/{len(won)}"
        stopped = sum(row["status"] == "failed" and row["queries"] == adversary.budget for row in rows)
        coverage = f"{mean(row['covered'] for row in attacked):.1%}"
        yield [title, name, len(rows), *scores, declined, average(attacked, "queries"), stopped, coverage]


def released(data: Path) -> Iterator[list[object]]:
    for name in ("addonesent.json", "addsent.json"):
        scores = squad.score(reader("distilbert", False), data / "squad" / name)
        yield [name, f"{scores.clean_f1:.2f}", f"{scores.adversarial_f1:.2f}", f"{scores.coverage:.1%}"]


def transfer(data: Path, out: Path) -> Iterator[list[object]]:
    gold = {example.texts: example.truth for example in load_dataset(data / "squad/dev.json").examples}

    def replayed(name: str, rows: list[Row]) -> str:
        old, new = ([tuple(row[side].values()) for row in rows] for side in ("original", "perturbed"))
        answers = zip(old, reader(name, True)(old), reader(name, True)(new), strict=True)
        return with_interval([min(Answers.f1(gold[texts], one.answer) for one in both) for texts, *both in answers])

    for title in ("add-sent", "add-any", "add-any-guided"):
        size = ADVERSARIES[title].compared
        for source in READERS:
            if len(rows := read_rows(out / f"{source}-{title}.jsonl")[:size]) == size:
                yield [title, source, size, *(replayed(name, rows) for name in READERS)]


def main() -> None:
    attacks = [*ADVERSARIES, *(f"compare:{title}" for title in ADVERSARIES), MUST_ANSWER]
    args = parse_arguments(__doc__, ["released", *attacks, "transfer"], "readers")
    if "released" in args.tables:
        print_table(["File", "Clean F1", "Adversarial F1", "Coverage"], released(args.data))
    if chosen := [table for table in args.tables if table in attacks]:
        print_table([*HEADER, "Coverage"], (line for table in chosen for line in lines(table, args.data, args.out)))
    if "transfer" in args.tables:
        print_table(["Adversary", "Searched against", "Questions", *READERS], transfer(args.data, args.out))


if __name__ == "__main__":
    main()
