"""Step 1: change what the question is about."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from wordfreq import zipf_frequency

from textattack_probe.distractors.tokens import Token, Tokens
from textattack_probe.distractors.word_lists import (
    INVENTED,
    NEAR,
    NUMBER_WORDS,
    OPPOSITE_VERBS,
    ORDINAL_WORDS,
    is_new,
    ordinal,
)
from textattack_probe.language.antonyms import antonyms
from textattack_probe.language.morphology import conjugate, inflect, lemmas
from textattack_probe.language.profiles import ENGLISH, word_set
from textattack_probe.language.tagger import coarse

# From a token's offset in the question to its new text. The empty text removes it.
Alteration = dict[int, str]
EntityKinds = Callable[[list[tuple[int, int]]], list[str]]

_USABLE_ZIPF = 3.0
# Changing these leaves the question as it was, or makes nonsense of it.
_EMPTY_WORDS = word_set(
    "name term word type kind sort form example part way thing number amount percentage one time year date day reason "
    "purpose result use order place role other same many much main well able due certain specific particular such "
    "like likely unlike present possible total whole general actual official right"
)
_NAME_SUFFIX = re.compile(r"[IVX]+|\w\.|Jr\.?")
_OPPOSITES = {"first": "last", "last": "first", "most": "least", "least": "most", "more": "less", "less": "more"}


class Alterer:
    """Every name and number changes, as in the paper: with one left, the statement could be about the same event.

    Where there is no name, one adjective, noun or verb also turns into its opposite, or failing that one noun into
    an unrelated one. The paper turns them all, which only makes the sentence less like the question.
    """

    def __init__(
        self, words: Tokens, essential: Tokens, context: str, kinds: EntityKinds, generator: random.Random
    ) -> None:
        """`words` are the question's tokens that the statement keeps, and `essential` those of its main clause."""
        self.words, self.essential, self.generator = words, essential, generator
        self.known = f"{context} {' '.join(token.text for token in words)}"
        self.names = _names(words)
        spans = [(name[0].start, name[-1].start + len(name[-1].text)) for name in self.names]
        self.kinds = kinds(spans) if spans else []

    def alterations(self, count: int) -> list[Alteration]:
        """Up to `count` ways to change the question. None if nothing that matters can change."""
        if any(token.is_name for token in self.essential):
            extras: list[Alteration] = [{}] * count
        else:
            extras = list(self._opposites())[:count] or list(self._other_nouns(count))
        if not extras and (self.names or any(self._near_number(token) for token in self.essential)):
            extras = [{}] * count
        return [{**self._names_and_numbers(), **extra} for extra in extras]

    def _is_new(self, word: str) -> bool:
        return is_new(word, self.known)

    def _pick(self, options: Sequence[str]) -> str:
        return self.generator.choice([option for option in options if self._is_new(option)] or ["Zembla"])

    def _names_and_numbers(self) -> Alteration:
        changes = {token.start: new for token in self.words if (new := self._near_number(token))}
        replaced: dict[str, Alteration] = {}
        for name, kind in zip(self.names, self.kinds, strict=True):
            text = " ".join(token.text for token in name)
            # A name that occurs twice stays one name.
            by_place = replaced.setdefault(text, self._near_name(name, text, kind))
            changes.update({name[place].start: new for place, new in by_place.items()})
            before = self.words[self.words.index(name[0]) - 1]
            if text in NEAR["planet"] and before.word == "the":  # Only the Earth takes an article.
                changes[before.start] = ""
        return changes

    def _near_name(self, name: Tokens, text: str, kind: str) -> dict[int, str]:
        if near := _list_of(text):
            return {0: self._pick(near), **dict.fromkeys(range(1, len(name)), "")}
        places = [place for place, token in enumerate(name) if not _NAME_SUFFIX.fullmatch(token.text)] or [0]
        rarest = min(places, key=lambda place: zipf_frequency(name[place].text, "en"))
        # People go by their surnames, and the last word of `Hudson River` or `Supreme Court` says only what it is.
        place = places[-1] if kind == "PER" else rarest
        if kind != "PER" and len(places) > 1 and place == places[-1] and lemmas(name[place].word):
            place = places[-2]
        word = name[place].text
        if near := _list_of(word):
            return {place: self._pick(near)}
        if word.isupper() and len(word) > 1:
            return {place: self._pick(INVENTED["acronym"])}
        plural = kind != "PER" and place == len(name) - 1 and re.search(r"[^aisu]s$", word) and kind != "LOC"
        return {place: self._pick(INVENTED["plural" if plural else kind if kind in INVENTED else "MISC"])}

    def _near_number(self, token: Token) -> str | None:
        for words in (NUMBER_WORDS, ORDINAL_WORDS):
            if token.text in words:
                return self.generator.choice([word for word in words if word != token.text])
        if token.is_name or not re.search(r"\d", token.text):
            return None
        options = (_shifted(token.text, step) for step in self.generator.sample(range(2, 9), 7))
        return next((option for option in options if self._is_new(option)), _shifted(token.text, 11))

    def _opposites(self) -> Iterator[Alteration]:
        for kind in ("ADJ", "NOUN", "VERB"):
            for token in self.essential:
                if (new := _opposite(token, kind, self.words)) and self._is_new(new):
                    yield {token.start: new}

    def _other_nouns(self, count: int) -> Iterator[Alteration]:
        nouns = [
            t for t in self.essential or self.words if t.is_noun and t.text.isalpha() and t.word not in _EMPTY_WORDS
        ]
        nouns = [token for token in nouns if not token.is_name and not ENGLISH.is_stop_word(token.text)]
        if not nouns:
            return
        token = min(nouns, key=lambda token: zipf_frequency(token.text, "en"))
        options = [noun for noun in INVENTED["noun"] if self._is_new(noun)]
        for noun in self.generator.sample(options, min(count, len(options))):
            at = self.words.index(token)
            # A singular with no determiner before it is a mass noun, and needs one for a replacement.
            plural = token.word == "people" or token.word not in lemmas(token.word).get("NOUN", (token.word,))
            bare = not plural and _is_bare(self.words, at)
            yield {token.start: f"{noun} design" if bare else inflect(noun, "NN2" if plural else "NN1")}


def _is_bare(words: Tokens, at: int) -> bool:
    if at + 1 < len(words) and words[at + 1].is_noun:
        return False
    while at and words[at - 1].tag.startswith(("AJ", "NN", "NP")):
        at -= 1
    return not at or words[at - 1].tag not in ("AT0", "DPS", "POS", "DT0", "ORD", "CRD")


def _names(words: Tokens) -> list[Tokens]:
    return [tuple(run) for is_name, run in groupby(words, key=lambda token: token.is_name) if is_name]


def _list_of(name: str) -> list[str] | None:
    # These name the same places or people as others in their lists, and so replace nothing.
    vague = ("America", "American", "Britain", "British", "England", "English", "US", "U.S.", "USA", "UK", "Islamic")
    lists = (names for names in NEAR.values() if name in names)
    return next(([n for n in names if n not in vague and not n.startswith("United")] for names in lists), None)


def _shifted(text: str, step: int) -> str:
    if found := re.fullmatch(r"(\d{1,9})(?:st|nd|rd|th)(.*)", text):
        return ordinal(int(found[1]) + step) + found[2]
    if re.fullmatch(r"\d{3}0s", text):
        return f"{int(text[:4]) - 10 * step}s"
    if re.fullmatch(r"\d0s", text):
        return f"{(int(text[0]) - 1 + step) % 9 + 1}0s"

    def shift(number: re.Match[str]) -> str:
        value = int(number[0])
        return str(value - step if value > 20 else value + step)

    return re.sub(r"(?<![\d.,])\d{1,9}", shift, text)


def _opposite(token: Token, kind: str, words: Tokens) -> str | None:
    if token.word in _OPPOSITES and kind == "ADJ":
        at = words.index(token)
        if at + 1 == len(words) or words[at + 1].word == "of":
            return None
        counts = token.word == "most" and not (at and words[at - 1].tag in ("AT0", "POS", "DPS"))
        grades = at and words[at + 1].tag.startswith(("AJ", "AV", "VVN"))
        return "few" if counts and not grades else _OPPOSITES[token.word]
    forms = lemmas(token.word).get(kind)
    if not forms or coarse(token.tag) != kind or token.word in _EMPTY_WORDS or forms[0] in _EMPTY_WORDS:
        return None
    if kind == "VERB":
        # `prevent X from` and `cause X to` do not fit each other's opposite.
        if forms[0] in ("prevent", "cause", "allow") and any(
            t.word in ("from", "to") for t in words[words.index(token) :]
        ):
            return None
        return conjugate(OPPOSITE_VERBS[forms[0]], token.tag) if forms[0] in OPPOSITE_VERBS else None
    for opposite in antonyms(forms[0], kind):
        new = inflect(opposite, token.tag)
        inflected = new != opposite or token.word == forms[0]
        if zipf_frequency(opposite, "en") >= _USABLE_ZIPF and inflected and not ENGLISH.is_stop_word(opposite):
            return new
    return None
