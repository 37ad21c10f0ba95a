"""Which common word of a statement changes, into its opposite or a near noun."""

from collections.abc import Iterator
from dataclasses import replace

from textattack_probe.distractors.fit import fits
from textattack_probe.distractors.helpers import Draft
from textattack_probe.distractors.neighbours import Near, is_concrete, is_counted, singular
from textattack_probe.distractors.tokens import Token, Tokens, render
from textattack_probe.distractors.validity import says_as_much
from textattack_probe.distractors.word_lists import ANSWERS, OPPOSITE_VERBS, PARTS, is_new
from textattack_probe.language.antonyms import antonyms
from textattack_probe.language.morphology import conjugate, inflect, lemmas, zipf
from textattack_probe.language.phrases import phrase_around
from textattack_probe.language.profiles import ENGLISH, word_set
from textattack_probe.language.tagger import coarse

_PLACES, _NEIGHBOURS = 3, 6
# In nats: what a cosine of 1 is worth, and how far a usable change may fall below the best.
_NEARNESS, _CHANGES_WITHIN = 15.0, 1.5
_A_CONCRETE_NOUN, _IN_A_COMPOUND = 2.0, -4.0
_AN_OPPOSITE = 0.6  # as a cosine
_USABLE_ZIPF = 3.3
# Changing these leaves the question as it was, or makes nonsense of it.
_EMPTY_WORDS = word_set(
    "name term word type kind sort form example part way thing number amount percentage one time year date day reason "
    "purpose result use order place role other same many much main well able due certain specific particular such "
    "like likely unlike present possible total whole general actual official right "
    "season day month week space aspect area element record means someone something side end point case "
    "century decade question"
)
_PEOPLE = dict.fromkeys(("soldiers", "workers", "visitors", "students", "farmers", "passengers"), 0.4)
_OPPOSITES = {"first": "last", "last": "first", "most": "least", "least": "most", "more": "less", "less": "more"}


class Reworder(Draft):
    """Finds the common words of a statement that can change, and what fits in their place."""

    def _is_new(self, word: str) -> bool:
        return is_new(word, f"{self.context} {render(self.words)}")

    def changes(self, count: int) -> list[dict[int, str]]:
        """Opposites and near nouns, those that fit the statement best first."""
        return next(filter(None, (self._best_of(places, count) for places in self._options())), [])

    def unrelated(self, count: int) -> list[dict[int, str]]:
        """The last resort: the rarest noun becomes whichever of some plain nouns fits best."""
        nouns = [token for token in self.words if token.start >= 0 and token.is_noun and token.text.isalpha()]
        nouns = [token for token in nouns if not ENGLISH.is_stop_word(token.word)]
        if not (token := min(nouns, key=lambda token: zipf(token.word, "en"), default=None)):
            return []
        plain = PARTS["things"] if is_counted(singular(token.word)) else ANSWERS["noun"]
        formed = (conjugate(word, "NN2") if singular(token.word) != token.word else word for word in plain)
        return self._best_of([(token, dict.fromkeys(filter(self._is_new, formed), 0.0))], count)

    def _best_of(self, places: list[tuple[Token, Near]], count: int) -> list[dict[int, str]]:
        scores: dict[tuple[Token, str], float] = {}
        for token, near in places:
            words = [token.text, *near]
            sentences = [self._with(word, token) for word in words]
            old, *new = fits(self.helpers.fluency, sentences, words)
            for (word, nearness), fit in zip(near.items(), new, strict=True):
                scores[token, word] = min(fit - old, 0) + _NEARNESS * nearness + self._ease(token)
        kept: list[tuple[Token, str]] = []
        for token, word in sorted(scores, key=lambda change: -scores[change]):
            if len(kept) == count or (kept and scores[token, word] < scores[kept[0]] - _CHANGES_WITHIN):
                break
            if not (token.is_noun and self._says_as_much(word, token)):
                kept.append((token, word))
        return [{token.start: word} for token, word in kept]

    def _says_as_much(self, word: str, old: Token) -> bool:
        """Whether the new noun implies the old, alone or in its compound, as `respiratory organ` does for `tract`."""
        at, model = self.words.index(old), self.helpers.entailment_model
        before = [one.word for one in self.words[at - 1 : at] if one.is_noun or one.tag == "AJ0"]
        after = [one.word for one in self.words[at + 1 : at + 2] if one.is_noun]
        new_phrase, old_phrase = (" ".join([*before, one, *after]) for one in (word, old.word))
        return says_as_much(word, old.word, model) or says_as_much(new_phrase, old_phrase, model)

    def _with(self, word: str, old: Token) -> str:
        return render(replace(token, text=word, start=-1) if token == old else token for token in self.words)

    def _ease(self, token: Token) -> float:
        """A thing that stands alone has neighbours that do the same. An idea, or part of a compound, seldom has."""
        if not token.is_noun:
            return _A_CONCRETE_NOUN
        at = self.words.index(token)
        before, after = self.words[at - 1 : at], self.words[at + 1 : at + 2]
        is_compound = any(one.is_noun for one in before + after) or any(one.tag == "AJ0" for one in before)
        return _A_CONCRETE_NOUN * is_concrete(token.word) + _IN_A_COMPOUND * is_compound

    def _options(self) -> Iterator[list[tuple[Token, Near]]]:
        """The words that can change, a few at a time and the likeliest first. Those of fixed phrases come last."""
        spelt = [token.text for token in self.words]
        asked = [token for token in self.words if token.start >= 0 and not token.is_name]
        free = [token for token in asked if not phrase_around(spelt, self.words.index(token))]
        main = [token for token in free if token in self.essential]
        for tokens in (main, [one for one in free if one not in main], [one for one in asked if one not in free]):
            opposites = {
                token: {new: _AN_OPPOSITE}
                for kind in ("ADJ", "VERB", "NOUN")
                for token in tokens
                if (new := _opposite(token, kind, self.words)) and self._is_new(new)
            }
            nouns = [token for token in tokens if token.is_noun and token.text.isalpha() and token not in opposites]
            nouns = [token for token in nouns if singular(token.word) not in _EMPTY_WORDS]
            nouns.sort(key=lambda token: (-self._ease(token), zipf(token.word, "en")))
            near = [(token, others) for token in nouns if (others := self._near_nouns(token))]
            options = [*list(opposites.items())[:2], *near]
            yield from (options[at : at + _PLACES] for at in range(0, len(options), _PLACES))

    def _near_nouns(self, token: Token) -> Near:
        """Near nouns in the same number. A mass noun replaces a mass noun, and a counted one a counted one."""
        if token.word == "people":
            return {word: nearness for word, nearness in _PEOPLE.items() if self._is_new(word)}
        is_plural = singular(token.word) != token.word
        needs_counting = is_plural or is_counted(token.word)
        near = self.neighbours.nouns(token.word) if not ENGLISH.is_stop_word(token.word) else {}
        alike = [word for word in near if is_counted(word) == needs_counting and self._is_new(word)]
        formed = {conjugate(word, "NN2") if is_plural else word: near[word] for word in alike}
        return {word: formed[word] for word in [word for word in formed if self._is_new(word)][:_NEIGHBOURS]}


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
        has_complement = any(one.word in ("from", "to") for one in words[words.index(token) :])
        if forms[0] in ("prevent", "cause", "allow") and has_complement:
            return None
        if token.tag == "VVN" and forms[0] in ("lose", "include"):  # `was lost`, `is included in`
            return None
        return conjugate(OPPOSITE_VERBS[forms[0]], token.tag) if forms[0] in OPPOSITE_VERBS else None
    for opposite in antonyms(forms[0], kind):
        new = inflect(opposite, token.tag)
        inflected = new != opposite or token.word == forms[0]
        if zipf(opposite, "en") >= _USABLE_ZIPF and inflected and not ENGLISH.is_stop_word(opposite):
            return new
    return None
