"""Fit runtime/rerank/weights.json, which tells a distractor from a passage's own statements.

python scripts/fit_rerank.py TRAIN.json
"""

import json
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import torch
from torch.nn.functional import softplus

from textattack_probe import load_dataset
from textattack_probe.datasets.rows import Example
from textattack_probe.distractors.camouflage import wordings
from textattack_probe.distractors.placements import placements
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.runtime.rerank.signs import Statement, statements
from textattack_probe.text.answers import Answers

WEIGHTS = Path(__file__).parents[1] / "textattack_probe/runtime/rerank/weights.json"
ATTACKED, CLEAN, LONGEST_ATTACKED = 400, 4000, 130  # questions, questions and words
# What it costs to remove an answer from a clean passage or from an attacked one, if a kept distractor costs 1.
A_CLEAN_ANSWER, AN_ATTACKED_ANSWER = 2.0, 0.5
FALSE_ALARMS = 0.025  # the share of clean passages in which a statement with the answer is suspect
STEPS, RATE, DECAY = 400, 0.05, 1e-3

# The signs of all statements that hold an answer, or lie in a distractor. It is as suspect as the worst of them.
Bag = list[dict[str, float]]


def holding(judged: Iterable[Statement], offset: int) -> Bag:
    runs = ((one.sentence.words[one.run], one.signs) for one in judged)
    return [signs for words, signs in runs if words[0].start <= offset + 1 and offset <= words[-1].end]


def within(judged: Iterable[Statement], start: int, end: int) -> Bag:
    runs = ((one.sentence.words[one.run], one.signs) for one in judged)
    return [signs for words, signs in runs if start <= words[0].start and words[-1].end <= end]


def attacked_bags(example: Example, writer: DistractorWriter, generator: random.Random) -> Iterator[tuple[Bag, Bag]]:
    """Yield the bags of the distractor and of the answer, for each sentence in each wording."""
    question, context = example.texts
    gold = Answers.parse(example.truth).located(context)
    for sentence in writer.distractors(question, context, gold):
        for words in wordings(sentence, question, context, gold):
            place = generator.choice(placements(context, gold))
            new = context[: place.at] + place.insertion(context, words) + context[place.at :]
            judged, answer = list(statements(question, new)), gold.moved(new).starts[0]
            yield within(judged, place.at, place.at + len(new) - len(context)), holding(judged, answer)


def clean_bag(example: Example) -> Bag:
    return holding(statements(*example.texts), Answers.parse(example.truth).starts[0])


class Bags:
    def __init__(self, bags: Iterable[Bag]) -> None:
        self.bags = list(bags)
        self.rows = torch.tensor([list(signs.values()) for bag in self.bags for signs in bag], dtype=torch.float64)
        self.owners = torch.tensor([number for number, bag in enumerate(self.bags) for _ in bag])

    def worst(self, weights: torch.Tensor) -> torch.Tensor:
        floor = self.rows.new_full([len(self.bags)], -10.0)
        return floor.scatter_reduce(0, self.owners, self.rows @ weights, "amax")


def fit(distractors: Bags, attacked: Bags, clean: Bags) -> dict[str, float]:
    """Fit a logistic regression on standardised signs. The first sign is the constant."""
    spread = clean.rows.std(0)
    spread[0] = 1
    to_plain = torch.diag(1 / spread)
    to_plain[0, 1:] = -(clean.rows.mean(0) / spread)[1:]
    standard = torch.zeros_like(spread, requires_grad=True)
    optimiser = torch.optim.Adam([standard], RATE, weight_decay=DECAY)
    for _ in range(STEPS):
        optimiser.zero_grad()
        weights = to_plain @ standard
        loss = softplus(-distractors.worst(weights)).mean() + A_CLEAN_ANSWER * softplus(clean.worst(weights)).mean()
        (loss + AN_ATTACKED_ANSWER * softplus(attacked.worst(weights)).mean()).backward()
        optimiser.step()
    weights = (to_plain @ standard).detach()
    weights[0] -= clean.worst(weights).quantile(1 - FALSE_ALARMS)
    print(f"{(distractors.worst(weights) > 0).double().mean():.1%} of {len(distractors.bags)} distractors are suspect.")
    names = next(bag[0] for bag in clean.bags if bag)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def main(train: str) -> None:
    examples, generator = list(load_dataset(train).examples), random.Random(1)
    generator.shuffle(examples)
    short = [example for example in examples if len(example.texts[1].split()) < LONGEST_ATTACKED][:ATTACKED]
    writer = DistractorWriter("diverse", 5)
    distractors, answers = zip(*(pair for one in short for pair in attacked_bags(one, writer, generator)), strict=True)
    weights = fit(Bags(distractors), Bags(answers), Bags(map(clean_bag, examples[:CLEAN])))
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
