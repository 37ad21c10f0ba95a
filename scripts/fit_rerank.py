"""Fit the weights in defenses/rerank/suspicion.py, which tell a distractor from other sentences. Needs scikit-learn.

python scripts/fit_rerank.py TRAIN.json
"""

import random
import sys
from collections.abc import Iterator

from sklearn.linear_model import LogisticRegression

from textattack_probe import load_dataset
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.rerank.sentence_words import sentence_spans
from textattack_probe.defenses.rerank.suspicion import features
from textattack_probe.distractors.camouflage import camouflaged, lengthened
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.text.answers import Answers

QUESTIONS = 800
# A false alarm costs an answer only in the sentence that has it.
A_TRUE_ANSWER, ANOTHER_SENTENCE = 4.0, 0.5


def rows_of(example: Example, written: list[str]) -> Iterator[tuple[list[float], bool, float]]:
    """Features, whether they are a distractor's, and their weight."""
    (question, context), gold = example.texts, Answers.parse(example.truth)
    spans = sentence_spans(context)
    own = [context[start:end] for start, end in spans]
    for (start, end), row in zip(spans, features(question, own), strict=True):
        yield row, False, A_TRUE_ANSWER if start <= gold.starts[0] < end else ANOTHER_SENTENCE
    for sentence in written:
        hidden = camouflaged(sentence, question, context, gold)
        for distractor, weight in ((sentence, 0.6), (hidden, 0.2), (lengthened(hidden), 0.2)):
            yield features(question, [*own, distractor])[-1], True, weight


def fit(written: dict[Example, list[str]]) -> list[float]:
    values, truths, weights = zip(*(row for pair in written.items() for row in rows_of(*pair)), strict=True)
    model = LogisticRegression(fit_intercept=False, max_iter=5000).fit(values, truths, sample_weight=weights)
    return [round(float(weight), 2) for weight in model.coef_[0]]


if __name__ == "__main__":
    writer = DistractorWriter("diverse", 1)
    sample = random.Random(0).sample(list(load_dataset(sys.argv[1]).examples), QUESTIONS)
    print(fit({example: writer.distractors(*example.texts, Answers.parse(example.truth)) for example in sample}))
