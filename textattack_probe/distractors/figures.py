"""Dates and amounts near the true one, written as it is and with its unit."""

import random
import re

from textattack_probe.distractors.word_lists import ANSWERS, NUMBER_WORDS, ORDINAL_WORDS, ordinal
from textattack_probe.language.profiles import ENGLISH

_LATEST_YEAR = 2020
_MONTH = re.compile("|".join(ANSWERS["month"]))
_YEAR = re.compile(r"\b(?:1\d|20)\d\d(?!\d)")
_EARLY_YEAR = re.compile(r"\b(\d{1,4}) (BCE?|AD|CE)\b")
_NUMBER = r"\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?"
_AMOUNT = re.compile(
    rf"(?P<sign>[$£€¥]?)(?:(?P<number>{_NUMBER})(?:\s?(?:–|-|to|and)\s?[$£€¥]?{_NUMBER})?"
    rf"|\b(?P<word>{'|'.join(sorted(ENGLISH.number_words, key=lambda word: (-len(word), word)))})\b(?:-\w+)?)"
    r"(?P<scale> (?:hundred|thousand|[mb]illion|trillion))?"
    r"(?P<unit>\s?%|\s?°\s?[CF]?|[ \xa0-]?(?:square |cubic |metric )?[^\W\d]+[23]?(?: per \w+|/\w+| ago)?)?",
    re.IGNORECASE,
)
# A reader that takes the fake answer would get credit for the true one's unit.
_OTHER_UNIT = {
    "miles": "kilometres", "mi": "km", "kilometres": "miles", "kilometers": "miles", "km": "miles",
    "feet": "metres", "ft": "metres", "metres": "feet", "meters": "feet", "m": "feet", "percent": "%",
}  # fmt: skip


def near_date(kind: str, gold: str, context: str, generator: random.Random) -> str:
    """Where the true answer has no year, the passage's first sets the time."""
    step = generator.choice((-1, 1)) * generator.randint(2, 30)
    if early := _EARLY_YEAR.search(gold):
        return f"{abs(int(early[1]) + step) + 1} {early[2]}"
    true = int(found[0]) if (found := _YEAR.search(gold) or _YEAR.search(context)) else 1956
    year = true + step if true + step <= _LATEST_YEAR else true - abs(step)
    month = generator.choice([one for one in ANSWERS["month"] if one not in gold])
    day, with_year = generator.randint(1, 28), bool(_YEAR.search(gold))
    century = int(found[1]) if (found := re.search(r"\b(\d\d?)(?:st|nd|rd|th)", gold)) else true // 100 + 1
    century = min(abs(century + step // 7), 20) or 3
    is_day_first = re.search(rf"\d (?:{_MONTH.pattern})", gold)
    date, before_year = (f"{day} {month}", " ") if is_day_first else (f"{month} {day}", ", ")
    return {
        "year": str(year),
        "years": f"{year - generator.randint(2, 9)} {'and' if ' and ' in gold else 'to'} {year}",
        "century": f"the {ordinal(century)} century" + (" BC" if "BC" in gold else ""),
        "decade": f"the {year // 10}0s",
        "date": f"{date}{before_year}{year}" if with_year else date,
        "month-year": f"{month} {year}",
        "month": month,
        "weekday": generator.choice(ANSWERS["weekday"]),
    }[kind]


def near_amount(kind: str, gold: str, question: str, generator: random.Random) -> str | None:
    """An amount near the true one, or None if that has no number. A count has no unit, since the question has it."""
    if not (found := _AMOUNT.search(gold)):
        return None
    unit = (found["unit"] or "").replace("-", " ").replace("\xa0", " ")
    if (kind == "count" and unit.strip() not in ("%", "percent")) or ENGLISH.is_stop_word(unit.strip()):
        unit = ""
    if unit.strip() in _OTHER_UNIT and unit.strip() not in question:
        unit = f" {_OTHER_UNIT[unit.strip()]}".replace(" %", "%")
    unit = unit or {"percent": "%", "age": " years"}.get(kind, "")
    if unit in ("st", "nd", "rd", "th"):
        return None if kind == "duration" else ordinal(generator.randint(2, 30))
    if found["number"]:
        most = 99 if "%" in unit or kind == "age" else 999 if found["scale"] else 10**15
        number = _near_number(found["number"], most, generator)
    elif found["word"].lower() in ("first", *ORDINAL_WORDS):
        return generator.choice(ORDINAL_WORDS)
    elif found["word"].lower() == "half":
        return f"{generator.randint(10, 90)}%"
    else:
        number = str(generator.randint(2, 90)) if "%" in unit else generator.choice(NUMBER_WORDS)
        if found["word"].lower() == "one" and unit[-1:].isalpha():
            unit += "s"
    return f"{found['sign']}{number}{found['scale'] or ''}{unit}"


def _near_number(written: str, most: int, generator: random.Random) -> str:
    """A number near the written one, with as many decimals and as many closing zeros."""
    value, decimals = float(written.replace(",", "")), len(written.partition(".")[2])
    zeros = 0 if decimals else len(str(int(value))) - len(str(int(value)).rstrip("0"))
    step = 10.0 ** (min(zeros, len(str(int(value))) - 2) if zeros and value >= 10 else -decimals)
    steps = round(value / step)
    near = generator.randint(max(steps // 2, 2), max(min(round(steps * 1.6) + 7, int(most / step)), steps // 2, 2))
    return f"{near * step:{',' if ',' in written else ''}.{decimals}f}"
