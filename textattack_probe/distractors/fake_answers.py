"""Wrong answers from fixed lists, which need no model: for decoys, and for a question that has no better ones."""

import random
import re
from dataclasses import dataclass
from enum import Enum, auto

from textattack_probe.distractors.word_lists import ANSWERS, NUMBER_WORDS, is_new
from textattack_probe.text.answers import Answers

POOLS = ("standard", "alternative", "diverse", "all")


class Form(Enum):
    """How an answer behaves in a sentence."""

    NAME = auto()
    NOUN = auto()
    DATE = auto()
    MEASURE = auto()
    ADJECTIVE = auto()
    ADVERB = auto()
    VERB = auto()


@dataclass(frozen=True, slots=True)
class FakeAnswer:
    text: str
    form: Form
    plural: bool = False
    preposition: str = ""  # that a date or a place takes
    nearness: float | None = None  # of a common word to the true answer


_FORMS = {
    Form.NOUN: ("noun", "noun-phrase", "plural", "pair"),
    Form.ADJECTIVE: ("adjective", "comparative", "superlative", "colour"),
    Form.ADVERB: ("adverb", "frequency"),
    Form.VERB: ("verb",),
    Form.DATE: ("year", "years", "century", "decade", "date", "month-year", "month", "weekday"),
    Form.MEASURE: ("count", "number", "percent", "money", "age", "duration", "distance", "speed", "quantity"),
}
_STEPS = (7, -6, 13, -11, 17, 4, -3, 9, -14, 21, -8, 26)
_SMALL = (7, 14, 9, 11, 16, 8, 13, 6, 17, 23, 12, 19)


def form_of(kind: str) -> Form:
    return next((form for form, kinds in _FORMS.items() if kind in kinds), Form.NAME)


def fake_answers(kind: str, gold: Answers, context: str, pool: str, generator: random.Random) -> list[FakeAnswer]:
    """Answers of one type that share no word with a gold answer and are not in the passage."""
    form = form_of(kind)
    listed = ANSWERS.get(kind) or [_figure(kind, gold, place) for place in range(len(_STEPS))]
    usable = [text for text in dict.fromkeys(_share_of(listed, pool)) if is_new(text.removeprefix("the "), context)]
    if pool in ("diverse", "all"):
        generator.shuffle(usable)
    # `the 9th century` cannot avoid `century`, but it is still a different answer.
    texts = [text for text in usable if not gold.f1(text)] or [text for text in usable if not gold.occur_in(text)]
    plural = kind in ("people", "plural", "pair", "name-pair")
    preposition = ("on" if kind in ("date", "weekday") else "in") if form is Form.DATE else ""
    return [FakeAnswer(text, form, plural, preposition) for text in texts]


def _share_of(listed: list[str], pool: str) -> list[str]:
    shares = {"standard": listed[:3], "alternative": listed[3:6], "diverse": listed[:3] + listed[6:], "all": listed}
    return shares[pool]


def _figure(kind: str, gold: str, place: int) -> str:
    """A date or an amount near the true one. `place` stands for the position in a list of fake answers."""
    step, small, month = _STEPS[place], _SMALL[place], ANSWERS["month"][place]
    year = int(found[0]) + step if (found := re.search(r"\b(?:1\d|20)\d\d(?!\d)", gold)) else 1956 + step
    century = int(found[1]) if (found := re.search(r"(\d\d?)(?:st|nd|rd|th)", gold)) else 17
    amount = _near_number(gold, place)
    unit = found[1] if (found := re.search(r"\d\s*([^\W\d]+)", gold)) else ""
    return {
        "year": str(year),
        "years": f"{year} and {year + small}",
        "century": f"the {11 + (century + place) % 9}00s",
        "decade": f"the {year // 10 + step // 3}0s",
        "date": f"{month} {small}, {year}",
        "month-year": f"{month} {year}",
        "count": NUMBER_WORDS[(5 + place) % len(NUMBER_WORDS)] if gold.isalpha() else amount,
        "number": amount,
        "percent": f"{(int(found[0]) + step if (found := re.search(r'[0-9]+', gold)) else 40 + step) % 97 + 2}%",
        "money": f"${small} {'billion' if 'million' in gold else 'million'}",
        "age": f"{40 + step} years",
        "duration": f"{small} {'months' if 'year' in gold else 'years'}",
        "distance": f"{small * 10} {'kilometers' if unit[:2] == 'mi' else 'miles' if unit[:1] == 'k' else 'yards'}",
        "speed": f"{small * 5} knots",
        "quantity": f"{amount} {unit if unit not in ('', 'million', 'billion', 'to', 'and', 'out', 'of') else 'tons'}",
    }[kind]


def _near_number(gold: str, place: int) -> str:
    found = re.search(r"\d[\d,]{0,18}", gold)
    if not found:
        return str(_SMALL[place])
    value = int(found[0].replace(",", "")) * (10**6 if "illion" in gold else 1)
    scale = 10 ** max(len(str(value)) - 2, 0)
    near = (abs(value // scale + _STEPS[place]) + 2) * scale
    return f"{near:,}"
