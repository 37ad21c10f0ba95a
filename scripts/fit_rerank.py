"""Fit runtime/rerank/weights.json, which tells a distractor from a passage's own statements.

python scripts/fit_rerank.py TRAIN.json
"""

import json
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import bm25s
import torch
from torch.nn.functional import softplus

from textattack_probe import load_dataset
from textattack_probe.datasets.rows import Example
from textattack_probe.distractors.camouflage import wordings
from textattack_probe.distractors.fiction import lie_in
from textattack_probe.distractors.placements import placements
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.runtime.casing import capitalise
from textattack_probe.runtime.rerank.signs import Statement, statements
from textattack_probe.runtime.sentences import as_one_text
from textattack_probe.text.answers import Answers

WEIGHTS = Path(__file__).parents[1] / "textattack_probe/runtime/rerank/weights.json"
ATTACKED, CLEAN, LISTED = 400, 4000, 1500  # questions
LONGEST_ATTACKED, TOP_K = 130, 5  # words and passages
# What it costs to remove an answer from a clean passage or from an attacked one, if a kept distractor costs 1.
A_CLEAN_ANSWER, AN_ATTACKED_ANSWER = 2.0, 0.5
# For each kind of distractor, the share of clean passages in which a statement with the answer is taken for one.
# The second kind looks like the plainest true answer, so each of its false alarms costs an answer that was right.
FALSE_ALARMS = {"changes the question": 0.02, "keeps the question": 0.003}
MOST_INSERTIONS, LONGEST_INSERTION = 3, 3  # words
STEPS, RATE, DECAY = 400, 0.05, 1e-3

# The signs of all statements that hold an answer, or lie in a distractor. It is as suspect as the worst of them.
Bag = list[dict[str, float]]


def holding(judged: Iterable[Statement], offset: int) -> Bag:
    runs = ((one.sentence.words[one.run], one.signs) for one in judged)
    return [signs for words, signs in runs if words[0].start <= offset + 1 and offset <= words[-1].end]


def within(judged: Iterable[Statement], start: int, end: int) -> Bag:
    runs = ((one.sentence.words[one.run], one.signs) for one in judged)
    return [signs for words, signs in runs if start <= words[0].start and words[-1].end <= end]


def qualified(lie: str, vocabulary: list[str], generator: random.Random) -> str:
    """Insert a few runs of random words, which stand for whatever makes it a statement about something else."""
    words = lie.split()
    for _ in range(generator.randint(1, MOST_INSERTIONS)):
        start = generator.randrange(len(vocabulary))
        inserted = vocabulary[start : start + generator.randint(1, LONGEST_INSERTION)]
        words.insert(generator.randrange(len(words)), " ".join(inserted))
    return capitalise(" ".join(words))


def attacked_bags(
    example: Example, writer: DistractorWriter, vocabulary: list[str], generator: random.Random
) -> Iterator[tuple[str, Bag, Bag]]:
    """Yield the kind of the distractor, its bag and the answer's, for each sentence in each wording."""
    question, context = example.texts
    gold, (changing, keeping) = Answers.parse(example.truth).located(context), FALSE_ALARMS
    for sentence in writer.distractors(question, context, gold):
        worded = wordings(sentence, question, context, gold)
        if lie := lie_in(sentence):
            worded += [qualified(lie, vocabulary, generator) for _ in worded]
        for words in worded:
            place = generator.choice(placements(context, gold))
            new = context[: place.at] + place.insertion(context, words) + context[place.at :]
            judged, answer = list(statements(question, new)), gold.moved(new).starts[0]
            own = within(judged, place.at, place.at + len(new) - len(context))
            yield keeping if lie else changing, own, holding(judged, answer)


def clean_bag(example: Example) -> Bag:
    return holding(statements(*example.texts), Answers.parse(example.truth).starts[0])


def listed_bags(examples: list[Example]) -> Iterator[Bag]:
    """Yield the bag of each answer, where its passage is the first of a list and BM25 finds the others."""
    corpus, index = list(dict.fromkeys(one.texts[1] for one in examples)), bm25s.BM25()
    index.index(bm25s.tokenize(corpus))
    found, _ = index.retrieve(bm25s.tokenize([one.texts[0] for one in examples[:LISTED]]), corpus, k=TOP_K)
    for example, others in zip(examples, found.tolist(), strict=False):
        question, context = example.texts
        passages = list(dict.fromkeys([context, *others]))[:TOP_K]
        yield holding(statements(question, as_one_text(passages)), Answers.parse(example.truth).starts[0])


class Bags:
    def __init__(self, bags: Iterable[Bag]) -> None:
        self.bags = list(bags)
        self.rows = torch.tensor([list(signs.values()) for bag in self.bags for signs in bag], dtype=torch.float64)
        self.owners = torch.tensor([number for number, bag in enumerate(self.bags) for _ in bag])

    def worst(self, weights: torch.Tensor) -> torch.Tensor:
        floor = self.rows.new_full([len(self.bags)], -10.0)
        return floor.scatter_reduce(0, self.owners, self.rows @ weights, "amax")


def fit(distractors: Bags, attacked: Bags, clean: Bags, listed: Bags, false_alarms: float) -> dict[str, float]:
    """Fit a logistic regression on standardised signs.

    The first sign is the constant, and the last one says that there are several passages. They set the false alarms.
    """
    spread = clean.rows.std(0)
    spread[0] = spread[-1] = 1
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
    weights[0] -= clean.worst(weights).quantile(1 - false_alarms)
    weights[-1] -= listed.worst(weights).quantile(1 - false_alarms)
    print(f"{(distractors.worst(weights) > 0).double().mean():.1%} of {len(distractors.bags)} distractors are suspect.")
    names = next(bag[0] for bag in clean.bags if bag)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def main(train: str) -> None:
    examples, generator = list(load_dataset(train).examples), random.Random(1)
    generator.shuffle(examples)
    short = [example for example in examples if len(example.texts[1].split()) < LONGEST_ATTACKED][:ATTACKED]
    vocabulary = [word for one in examples[:CLEAN] for word in one.texts[1].split() if word.isalpha()]
    writer = DistractorWriter("diverse", 5, fiction=True)
    attacked = [bags for one in short for bags in attacked_bags(one, writer, vocabulary, generator)]
    clean, listed, weights = Bags(map(clean_bag, examples[:CLEAN])), Bags(listed_bags(examples)), {}
    for kind, false_alarms in FALSE_ALARMS.items():
        distractors = Bags(bag for own, bag, _ in attacked if own == kind)
        # The answer must stay beside a distractor of either kind.
        weights[kind] = fit(distractors, Bags(bag for _, _, bag in attacked), clean, listed, false_alarms)
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
