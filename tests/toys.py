"""Models whose answers can be worked out by hand. The commands' tests name them as `tests.toys:function`."""

import math
import os
import random
import re
import signal
import time
from itertools import count, pairwise
from pathlib import Path

from rapidfuzz.distance import OSA

GOOD, BAD = {"great", "lovely", "superb", "wonderful"}, {"awful", "dreadful", "boring", "bad"}
_ROWS = "one|two|three|four|five|six|seven|eight|nine|ten"
CLEAN = re.compile(rf"(great and lovely|plain|{'|'.join(GOOD | BAD)}) film row ({_ROWS})")
_CALLS = count(1)
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
READER = "distilbert/distilbert-base-cased-distilled-squad"


def keywords(texts):
    """Counts the good and bad words. With none it leans to class 0, so only a positive text can be broken."""
    rows = []
    for text in texts:
        words = re.findall(r"\w+", (text if isinstance(text, str) else " ".join(text)).lower())
        margin = 2 * sum((word in GOOD) - (word in BAD) for word in words) - 1
        positive = 1 / (1 + math.exp(-max(-30, min(30, margin))))
        rows.append([1 - positive, positive])
    return rows


def numbers_only(texts):
    return [int(row[1] > 0.5) for row in keywords(texts)]


def names_only(texts):
    return [["NEGATIVE", "POSITIVE"][number] for number in numbers_only(texts)]


def sturdy(texts):
    """Reads only the first letter of a text, which no typo touches."""
    return [[0.1, 0.9] if text[:1].lower() in "glsw" else [0.9, 0.1] for text in texts]


def cautious(texts):
    """Abstains on a good word with its letters in another order, and on no other typo."""
    jumbled = [any(w != g and sorted(w) == sorted(g) for w in text.split() for g in GOOD) for text in texts]
    return [[0, 0, 1] if found else [*row, 0] for found, row in zip(jumbled, keywords(texts), strict=True)]


def raises_on_row_three(texts):
    if any("three" in text for text in texts):
        raise RuntimeError("row three is cursed")
    return keywords(texts)


def raises_under_attack(texts):
    if any(text.startswith("great") != text.endswith("one") and "one" in text for text in texts):
        raise RuntimeError("out of memory")
    return keywords(texts)


def noisy(texts):
    return [[a, b + random.SystemRandom().random() / 100] for a, b in keywords(texts)]


def slow(texts):
    time.sleep(0.05)
    return keywords(texts)


def by_environment(texts):
    return [row[::-1] for row in keywords(texts)] if os.environ.get("TOY_FLIPPED") else keywords(texts)


def mortal(texts):
    """Signals its own process at an edited `row seven`: once, or always if TOY_ALWAYS is set."""
    marker = Path(os.environ.get("TOY_MARKER", "/"))
    armed = os.environ.get("TOY_ALWAYS") or not marker.exists()
    if armed and any("seven" in text and not text.startswith("superb") for text in texts):
        marker.touch()
        os.kill(os.getpid(), getattr(signal, os.environ.get("TOY_SIGNAL", "SIGKILL")))
    return keywords(texts)


def flaky(texts):
    """Fails on every twelfth call while TOY_FLAKY is set."""
    if os.environ.get("TOY_FLAKY") and next(_CALLS) % 12 == 0:
        raise ConnectionError("reset by peer")
    return forgiving(texts)


def down_under_attack(texts):
    if any(not CLEAN.fullmatch(text) for text in texts):
        raise ConnectionError("refused")
    return keywords(texts)


def hangs_on_row_three(texts):
    if any("three" in text and not text.startswith("lovely film row") for text in texts):
        time.sleep(1000)
    return keywords(texts)


def three_classes(texts):
    """Class 0 for a text with a good word, and class 1 without. Class 2 never wins."""
    return [[positive * 0.9, negative * 0.9, 0.1] for negative, positive in keywords(texts)]


def always_positive(texts):
    return [[0.1, 0.9] for _ in texts]


def forgiving(texts):
    """`keywords`, but it still knows a word with one typo, and is a little less sure of it."""
    rows = []
    for text in texts:
        pieces = re.findall(r"\w+", text.lower())
        spellings = [*pieces, *(f"{a} {b}" for a, b in pairwise(pieces))]
        near = {word for word in GOOD | BAD for one in spellings if OSA.distance(word, one) <= 1 or word in one}
        positive = keywords([" ".join(near)])[0][1] * (1 if near <= set(pieces) else 0.9)
        rows.append([1 - positive, positive])
    return rows


def sigmoids(texts):
    """The labels rude, insult and threat. `awful` makes a text rude and an insult, and `bad` only just rude."""
    scores = {"awful": [0.9, 0.8, 0.1], "bad": [0.4, 0.02, 0.01], "dreadful": [0.3, 0.1, 0.6]}
    return [next((row for word, row in scores.items() if word in text.split()), [0.03, 0.02, 0.01]) for text in texts]


def last_number(question, context):
    """A reader that always answers with the passage's last number."""
    return (re.findall(r"\d+", context) or [""])[-1]
