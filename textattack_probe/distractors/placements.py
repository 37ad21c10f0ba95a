"""Where a distractor can go: between two sentences, or joined to one as a clause."""

import re
from dataclasses import dataclass

from textattack_probe.distractors.word_lists import PARTS, is_new
from textattack_probe.language.morphology import lemmas
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.language.senses import senses
from textattack_probe.runtime.casing import capitalise
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import addition, is_list, passage_starts, sentence_starts

_JOINT = re.compile(r"^(?:;|, and|, while) ")
# After a distractor, these would point at its subject, and the passage would no longer say what it did.
_POINTS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These|That|Those|Such)\b")
_FULL_STOP = re.compile(r"(?<=[^\W_]{2}|.[)%])\.\s*$")


@dataclass(frozen=True, slots=True)
class Placement:
    """An offset in the passage. With a `joint`, the distractor becomes the last clause of the sentence ending there."""

    at: int
    joint: str = ""

    def insertion(self, context: str, sentence: str) -> str:
        return self.joint + as_clause(sentence, context) if self.joint else addition(context, self.at, sentence)


def places_for_a_sentence(context: str, answers: Answers) -> list[int]:
    starts = passage_starts(context) or sentence_starts(context)
    return [*(place for place in starts if not _splits_an_answer(place, answers)), len(context)]


def placements(context: str, answers: Answers) -> list[Placement]:
    """List the places beside the answer's sentence and at the passage's ends. In a list, it is one more passage."""
    places = [at for at in places_for_a_sentence(context, answers) if not (at and _POINTS_BACK.match(context, at))]
    answer = answers.starts[0] if answers.starts else 0
    before = max((at for at in places if at <= answer), default=0)
    after = min((at for at in places if at > answer), default=len(context))
    options = [Placement(at) for at in (len(context), before, after, 0)]
    joints = ((after, "; "), (before, ", and "), (len(context), "; "), (after, ", while "))
    for end, joint in () if is_list(context) else joints:
        if (stop := _FULL_STOP.search(context, 0, end)) and not _splits_an_answer(stop.start(), answers):
            options.append(Placement(stop.start(), joint))
    return list(dict.fromkeys(options))


def _splits_an_answer(place: int, answers: Answers) -> bool:
    return any(start < place < start + len(text) for text, start in zip(answers.texts, answers.starts, strict=True))


def as_clause(sentence: str, known: str) -> str:
    """Drop the sentence's full stop, and its capital unless that is a name's. `known` shows which words are common."""
    first, second, *_ = [*re.findall(r"\w+", sentence), "", ""]
    may_be_a_name = senses(first) or first in PARTS["surname"] or not (lemmas(first) and second.islower())
    is_a_word = not may_be_a_name or (not is_new(first, known) and first not in known)
    is_a_word &= not re.search(rf"[a-z] {re.escape(first)}\b", known)  # A capital inside a sentence is a name's.
    is_common = ENGLISH.is_stop_word(first) or first.lower() in ENGLISH.number_words or is_a_word
    return (sentence[0].lower() + sentence[1:] if is_common and first.istitle() else sentence).removesuffix(".")


def as_sentence(added: str) -> str:
    """Turn a joined clause back into a sentence, so that it is judged alike either way."""
    return capitalise(_JOINT.sub("", added)) + "." if _JOINT.match(added) else added
