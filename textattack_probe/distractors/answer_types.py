"""What type of thing an answer is. The question's wording decides first, then the gold answer's shape and tags."""

import re
from collections.abc import Callable

from textattack_probe.distractors.question import Asked
from textattack_probe.distractors.word_lists import ANSWERS
from textattack_probe.language.profiles import ENGLISH, word_set
from textattack_probe.language.tagger import HantaTagger, tokenize

_MONTH = "|".join(ANSWERS["month"])
_YEAR = r"\b(?:1\d|20)\d\d\b"
_BY_WH_WORD = {
    "how many": "count",
    "how often": "frequency",
    "how old": "age",
    "how long": "duration",
    "how fast": "speed",
} | dict.fromkeys(("how large", "how big", "how heavy"), "quantity")
_BY_HEAD = {
    "year": "year", "years": "years", "century": "century", "decade": "decade", "date": "date", "month": "month",
    "percent": "percent", "percentage": "percent", "age": "age", "country": "country", "nation": "country",
    "city": "place", "town": "place", "language": "language", "nationality": "language", "color": "colour",
    "colour": "colour",
}  # fmt: skip
_BY_SHAPE = (
    ("percent", r"%|\bper ?cent"),
    ("money", r"[$£€¥]|\d.* (?:dollars|pounds|euros)"),
    ("century", r"\bcentur(?:y|ies)\b"),
    ("decade", r"\b\d{3}0'?s\b"),
    ("date", rf"(?:{_MONTH}) \d\d?\b|\b\d\d? (?:{_MONTH})"),
    ("month-year", rf"(?:{_MONTH}),? (?:of )?{_YEAR}"),
    ("years", rf"{_YEAR}\D{{1,6}}{_YEAR}"),
    ("year", rf"^(?:[a-z]+ ){{0,3}}{_YEAR}$|\b\d+ (?:BCE?|AD|CE)\b"),
    ("month", rf"^(?:[a-z]+ )?(?:{_MONTH})$"),
    ("weekday", rf"^(?:{'|'.join(ANSWERS['weekday'])})$"),
)
_TIMES = word_set("year years century decade date month-year month weekday")
_BY_TAG = {"AJ0": "adjective", "AJC": "comparative", "AJS": "superlative", "NN2": "plural"}
_HEDGES = word_set(
    "about over around nearly almost approximately roughly more less than at least up to under some only"
)
_TIME_UNIT = re.compile(r"\b(?:year|month|week|day|hour|minute|second|decade)s?\b")


def answer_type(asked: Asked, gold: str, entity_kind: Callable[[], str]) -> str:
    """The answer's type. `gold` is empty for an unanswerable question, and `entity_kind` asks the slow tagger."""
    shape = next((name for name, pattern in _BY_SHAPE if re.search(pattern, gold)), None)
    if asked.word.startswith("how "):
        return _quantity_type(asked, gold, shape)
    if asked.word == "when":
        return shape if shape in _TIMES else "year"
    if asked.head in _BY_HEAD and asked.word == "what":
        return _BY_HEAD[asked.head]
    words = [word for word in tokenize(gold) if word[0].isalnum()]
    if asked.word in ("why", "how"):
        tags = HantaTagger().tag(words)
        verbal = any(tag in ("TO0", "VVG", "VVI") for tag in tags[:2])
        if asked.word == "how" and tags == ["AV0"]:
            return "adverb"
        return "verb" if verbal else "noun-phrase"
    if asked.word == "where":
        return "place" if gold != gold.lower() or not gold else "noun-phrase"
    if asked.word in ("who", "whose"):
        return _who_type(words, entity_kind)
    return shape or _what_type(words, gold, entity_kind)


def _quantity_type(asked: Asked, gold: str, shape: str | None) -> str:
    if asked.word == "how much":
        return shape if shape in ("percent", "money") else "quantity" if gold else "money"
    if asked.word == "how long" and gold and not _TIME_UNIT.search(gold) and shape is None and re.search(r"\d", gold):
        return "distance"
    return _BY_WH_WORD.get(asked.word, "distance")


def _is_name(words: list[str]) -> bool:
    content = [word for word in words if not ENGLISH.is_stop_word(word)]
    return bool(content) and 2 * sum(word[0].isupper() for word in content) > len(content)


def _who_type(words: list[str], entity_kind: Callable[[], str]) -> str:
    if words and not _is_name(words):
        return "people" if words[-1].islower() and words[-1].endswith("s") else "person"
    kind = entity_kind() if words else "PER"
    return {"ORG": "organisation", "LOC": "country", "MISC": "people"}.get(kind, "person")


def _what_type(words: list[str], gold: str, entity_kind: Callable[[], str]) -> str:
    counted = next((word for word in words if word.lower() not in _HEDGES), "")
    is_a_figure = counted[:1].isdigit() and not (len(words) > 2 and _is_name(words))
    if is_a_figure or (counted.lower() in ENGLISH.number_words and len(words) == 1):
        return "duration" if _TIME_UNIT.search(gold) else "number" if counted == words[-1] else "quantity"
    if _is_name(words):
        if len(words) == 1 and gold.isupper():
            return "abbreviation"
        if " and " in gold:
            return "name-pair"
        return {"PER": "person", "LOC": "place", "ORG": "organisation"}.get(entity_kind(), "name")
    tags = HantaTagger().tag(words) or ["NN1"]
    if tags[0] == "TO0" or (tags[0].startswith("VV") and len(tags) > 1 and tags[1] in ("AT0", "DPS", "PRP", "PNP")):
        return "verb"
    if " and " in gold:
        return "pair"
    if tags[0] == "AT0" and tags[-1] != "NN2":
        return "noun-phrase"
    return _BY_TAG.get(tags[-1], "verb" if len(tags) == 1 and tags[0] in ("VVI", "VVB") else "noun")
