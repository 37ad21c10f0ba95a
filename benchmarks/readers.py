"""Jia and Liang's adversaries on SQuAD's development questions.

    python benchmarks/readers.py DATA [released] [READER:ADVERSARY]... [transfer]

READER is distilbert, roberta or ensemble. Results go to runs/benchmarks/readers as they come.
"""

import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from harness import READER, Row, average, parse_arguments, print_table, read_rows, run

from textattack_probe import load_dataset, load_victim, squad
from textattack_probe.attack_recipes import AddAny, AddAnyGuided, AddCommon, AddOneSent, AddSent, AddSentMod
from textattack_probe.audit.intervals import mean_score
from textattack_probe.text.answers import Answers
from textattack_probe.victims import ReaderEnsemble

READERS = {"distilbert": [READER], "roberta": ["deepset/roberta-base-squad2"]}
READERS["ensemble"] = [*READERS["distilbert"], *READERS["roberta"]]
# A sentence recipe comes with its fake answers, and a search with its questions and its query budget.
SENTENCES = {
    "add-sent": (AddSent, "standard"),
    "add-one-sent": (AddOneSent, "standard"),
    "add-sent-mod": (AddSentMod, "alternative"),
}
SEARCHES = {
    "add-any": (AddAny, 30, 1600),
    "add-common": (AddCommon, 10, 400),
    "add-any-guided": (AddAnyGuided, 60, 600),
}
# The paper's full search costs some 5,000 queries where it fails. A budget can only leave the F1 higher.
HEADER = ["Reader", "Adversary", "Questions", "Clean F1", "Adversarial F1", "Queries", "Passes", "Out of queries"]


@cache
def reader(name: str) -> Any:
    members = [load_victim(model) for model in READERS[name]]
    return members[0] if len(members) == 1 else ReaderEnsemble(members)


def with_interval(scores: list[float]) -> str:
    f1 = mean_score(scores)
    return f"{100 * f1.value:.1f} ({100 * f1.low:.0f}-{100 * f1.high:.0f})"


def attack(victim: Any, adversary: str, data: Path, path: Path) -> list[Row]:
    dataset = load_dataset(data / "squad/dev.json")
    if adversary in SENTENCES:
        # The sentences are written once, to a review file that nobody edits, and every reader gets them from it.
        recipe, pool = SENTENCES[adversary]
        if not (review := path.with_name(f"{pool}.csv")).exists():
            squad.write_review(review, dataset, fake_answers=pool)
        return run(path, lambda: recipe.build(victim, reviewed=review), victim.meter, dataset[:])
    recipe, questions, budget = SEARCHES[adversary]
    search = recipe.build(victim)
    search.goal_function.query_budget = budget
    order = random.Random(0).sample(range(len(dataset)), len(dataset))
    return run(path, lambda: search, victim.meter, [dataset[number] for number in order[:questions]])


def line(name: str, adversary: str, data: Path, out: Path) -> list[object]:
    rows = attack(reader(name), adversary, data, out / f"{name}-{adversary}.jsonl")
    attacked = [row for row in rows if row["status"] != "skipped"]
    scores = [f"{100 * mean(row['f1'][0] for row in rows):.1f}", with_interval([min(row["f1"]) for row in rows])]
    stopped = sum(
        row["status"] == "failed" and adversary in SEARCHES and row["queries"] >= SEARCHES[adversary][2] for row in rows
    )
    coverage = f"{mean(row['covered'] for row in attacked):.1%}"
    return [
        name,
        adversary,
        len(rows),
        *scores,
        average(attacked, "queries"),
        average(attacked, "passes"),
        stopped,
        coverage,
    ]


def released(data: Path) -> Iterator[list[object]]:
    for name in ("addonesent.json", "addsent.json"):
        scores = squad.score(reader("distilbert"), data / "squad" / name)
        yield [name, f"{scores.clean_f1:.2f}", f"{scores.adversarial_f1:.2f}", f"{scores.coverage:.1%}"]


def transfer(data: Path, out: Path) -> Iterator[list[object]]:
    gold = {example.texts: example.truth for example in load_dataset(data / "squad/dev.json").examples}

    def replayed(name: str, rows: list[Row]) -> str:
        old, new = ([tuple(row[side].values()) for row in rows] for side in ("original", "perturbed"))
        answers = zip(old, reader(name)(old), reader(name)(new), strict=True)
        return with_interval([min(Answers.f1(gold[texts], one.answer) for one in both) for texts, *both in answers])

    for adversary in ("add-sent", "add-any", "add-any-guided"):
        for source in READERS:
            if rows := read_rows(out / f"{source}-{adversary}.jsonl"):
                yield [adversary, source, len(rows), *(replayed(name, rows) for name in READERS)]


def main() -> None:
    pairs = [f"{name}:{adversary}" for name in READERS for adversary in [*SENTENCES, *SEARCHES]]
    args = parse_arguments(__doc__, ["released", *pairs, "transfer"], "readers")
    if "released" in args.tables:
        print_table(["File", "Clean F1", "Adversarial F1", "Coverage"], released(args.data))
    if chosen := [table.split(":") for table in args.tables if ":" in table]:
        print_table([*HEADER, "Coverage"], (line(*pair, args.data, args.out) for pair in chosen))
    if "transfer" in args.tables:
        print_table(["Adversary", "Searched against", "Questions", *READERS], transfer(args.data, args.out))


if __name__ == "__main__":
    main()
