"""Greetings, frames, polite phrases and sign-offs around a text."""

from collections.abc import Iterator

import regex

from textattack_probe.rewordings.base import ENDING, GREETING, LISTS, OPENING, Rewording
from textattack_probe.rewordings.questions import starts_as_a_question
from textattack_probe.text.changes import WORD
from textattack_probe.text.protection import holds_address
from textattack_probe.text.spans import Edit

_SLOTS = {"greeting": GREETING, "opening": OPENING, "ending": ENDING}
_FORMULA = regex.compile(rf"(?i)\b(?:{'|'.join(LISTS['formulas'])})\b")
# Beside fewer words of its own, a greeting or a word of thanks may be what a text is about.
_LEAST_OWN_WORDS = 3
_CLAUSE_START = regex.compile(rf"(?i)(?:{'|'.join(LISTS['clause-starts'].split())})(?![\w.-])")
_FINISHED = regex.compile(r"""[.!?…]\s?["'”’)]*$""")
_FINAL_STOP = regex.compile(r"(?<=[\p{L}\d]) ?[.?]?$")


def phrases(column: str, text: str) -> Iterator[Rewording]:
    """Yield each listed phrase that suits the text, in the lists' order."""
    if _FORMULA.search(text) and len(WORD.findall(_FORMULA.sub(" ", text))) < _LEAST_OWN_WORDS:
        return
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    body = text[start:end]
    asks_first, asks = starts_as_a_question(body), starts_as_a_question(body) or "?" in body
    for group in LISTS["phrases"] if WORD.search(body) else ():
        slot = _SLOTS[group["slot"]]
        if "questions" in group and group["questions"] != (asks if slot == ENDING else asks_first):
            continue
        if slot != ENDING and _FORMULA.match(body):  # Nothing comes before the text's own greeting.
            continue
        for listed in group["texts"]:
            phrase = listed.lower() if body.islower() else listed
            if edit := (_after if slot == ENDING else _before)(column, text[:end], start, phrase):
                yield Rewording(group["kind"], (edit,), slot, group["tone"])


def _before(column: str, text: str, start: int, phrase: str) -> Edit | None:
    """A phrase that ends in a comma or a word leads into a clause. Before a name or a fragment, it needs a colon."""
    if phrase[-1] in ".:":
        return Edit(column, start, start, f"{phrase} ")
    first = _CLAUSE_START.match(text, start)
    if not first:
        return Edit(column, start, start, f"{phrase[:-1]}: ") if phrase.endswith(",") else None
    if first[0].istitle() and first[0] != "I":
        return Edit(column, start, start + 1, f"{phrase} {first[0][0].lower()}")
    return Edit(column, start, start, f"{phrase} ")


def _after(column: str, text: str, start: int, phrase: str) -> Edit | None:
    """A phrase that starts with a comma goes into the text's own last sentence."""
    if phrase.startswith(","):
        stop = _FINAL_STOP.search(text)
        return Edit(column, stop.start(), stop.start(), phrase) if stop else None
    if _FINAL_STOP.search(text) and not _FINISHED.search(text) and not holds_address(text.split()[-1]):
        is_one_question = starts_as_a_question(text[start:]) and not regex.search(r"[.?!] ", text)
        return Edit(column, len(text), len(text), f"{'?' if is_one_question else '.'} {phrase}")
    return Edit(column, len(text), len(text), f" {phrase}")
