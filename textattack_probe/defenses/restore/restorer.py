"""The plausible readings of a text, with their weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from textattack_probe.defenses.restore.disguises import Undisguiser
from textattack_probe.defenses.restore.lexicon import Lexicon
from textattack_probe.defenses.restore.spacing import spacing_corrections
from textattack_probe.defenses.restore.typos import Option, TypoFinder
from textattack_probe.defenses.spelling.corrections import Correction, composed, rewrite
from textattack_probe.models.masked_lm import MaskedLanguageModel, MaskedPlace

# Logarithms to base 10. The language model is asked if the two best options are this close.
_CLOSE = 2.5
_TRUST = 0.8  # in the language model
_MOST_SHIFT = 3.0
_UNSCORED = -1.0  # a word that the model has no token for is rarer than most
# The eight words on each side of a gap.
_BEFORE, _AFTER = regex.compile(r"(?r)(?:\w++\W*+){0,8}$"), regex.compile(r"\W*+(?:\w++\W*+){0,8}")
_MOST_CONTEXT = 200  # characters on each side
_OPTIONS_WEIGHED = 40


@dataclass(frozen=True, slots=True)
class Rival:
    """The likeliest reading with one doubtful word read otherwise."""

    text: str
    doubt: int  # which word, counted among the doubtful ones
    gap: float  # the logarithm of how much less likely it is


@dataclass(frozen=True, slots=True)
class Readings:
    best: str
    rivals: tuple[Rival, ...]  # the likeliest first


class Restorer:
    """Undoes disguises, and then weighs the typos that each doubtful word can be. Real words are never doubted."""

    def __init__(self, lexicon: Lexicon, masked_lm: str | None) -> None:
        self.lexicon, self.masked_lm = lexicon, masked_lm
        self._undisguiser, self._typos = Undisguiser(lexicon), TypoFinder(lexicon)
        self._model = MaskedLanguageModel(masked_lm, lexicon.language.code) if masked_lm else None

    def __reduce__(self) -> tuple[object, ...]:
        return Restorer, (self.lexicon, self.masked_lm)

    def without_model(self) -> "Restorer":
        """A restorer without the language model, which is quicker and shares what this one has worked out."""
        quicker = object.__new__(Restorer)
        vars(quicker).update(vars(self), masked_lm=None, _model=None)
        return quicker

    def corrections(self, text: str) -> list[Correction]:
        """The corrections that turn the text into its likeliest reading."""
        undisguising = self._undisguising(text)
        plain = rewrite(text, undisguising)
        return composed(text, undisguising, _changes(plain, [options[0] for options in self._doubts(plain)]))

    def readings(self, text: str, widest_gap: float, most_rivals: int) -> Readings:
        plain = rewrite(text, self._undisguising(text))
        doubts = self._doubts(plain)
        chosen = [options[0] for options in doubts]
        others = [
            (options[0].gain - option.gain, doubt, option)
            for doubt, options in enumerate(doubts)
            for option in options[1 : most_rivals + 1]
            if options[0].gain - option.gain <= widest_gap
        ]
        rivals = []
        for gap, doubt, option in sorted(others, key=lambda other: other[:2])[:most_rivals]:
            kept = [one for place, one in enumerate(chosen) if place != doubt and not _overlap(one, option)]
            rivals.append(Rival(rewrite(plain, _changes(plain, [*kept, option])), doubt, gap))
        return Readings(rewrite(plain, _changes(plain, chosen)), tuple(rivals))

    def _undisguising(self, text: str) -> list[Correction]:
        first = self._undisguiser.corrections(text)
        return composed(text, first, spacing_corrections(rewrite(text, first), self.lexicon))

    def _doubts(self, text: str) -> list[list[Option]]:
        """Each doubtful word's options, the likeliest first. The likeliest of two words never overlap."""
        words, doubtful = self._typos.words(text)
        doubts: list[list[Option]] = []
        for place in doubtful:
            taken = doubts[-1][0].correction.end if doubts else 0
            options = [one for one in self._typos.options(text, words, place) if one.correction.start >= taken]
            if len(options) > 1:
                doubts.append(options[:_OPTIONS_WEIGHED])
        guesses = [options[0] for options in doubts]
        weighed: list[list[Option]] = []
        for doubt, options in enumerate(doubts):
            taken = weighed[-1][0].correction.end if weighed else 0
            if len(options := [one for one in options if one.correction.start >= taken]) > 1:
                weighed.append(self._in_context(text, options, [*guesses[:doubt], *guesses[doubt + 1 :]]))
        return weighed

    def _in_context(self, text: str, options: list[Option], others: Sequence[Option]) -> list[Option]:
        """The options, weighed again by the language model. `others` are the first guesses at the other doubtful words.
        With those put in, the model sees the same gap for most typos of the text, so one pass serves them all.
        """
        if not self._model or options[0].gain - options[1].gain > _CLOSE:
            return options
        single = [one for one in options if len(one.keys) == 1]
        shifts: dict[Option, float] = {}
        for span in dict.fromkeys(_span(one) for one in single if options[0].gain - one.gain <= _CLOSE):
            fitting = [one for one in single if _span(one) == span]
            words = [_encodable(one.correction.best) for one in fitting]
            chances = self._model.log_chances(_gap(text, *span, others), words)
            shifts |= {one: self._shift(one, chance) for one, chance in zip(fitting, chances, strict=True)}
        shifted = [replace(one, gain=one.gain + _TRUST * shifts.get(one, 0.0)) for one in options]
        return sorted(shifted, key=lambda option: -option.gain)

    def _shift(self, option: Option, natural_log_chance: float | None) -> float:
        """How much likelier the word is in this place than anywhere."""
        if natural_log_chance is None:
            return _UNSCORED
        shift = natural_log_chance / math.log(10) - self.lexicon.log_share(option.keys[0])
        return max(-_MOST_SHIFT, min(shift, _MOST_SHIFT))


def _gap(text: str, start: int, end: int, others: Sequence[Option]) -> MaskedPlace:
    left = rewrite(text[:start], [one.correction for one in others if one.correction.end <= start])
    after = [one.correction for one in others if one.correction.start >= end]
    right = rewrite(text, after)[end:]
    before, following = _BEFORE.search(left[-_MOST_CONTEXT:]), _AFTER.match(right[:_MOST_CONTEXT])
    assert before and following
    return MaskedPlace(_encodable(before[0]), _encodable(following[0]))


def _encodable(text: str) -> str:
    """The text with `?` for each lone surrogate, on which the language model's tokenizer would raise."""
    return text.encode(errors="replace").decode()


def _span(option: Option) -> tuple[int, int]:
    return option.correction.start, option.correction.end


def _overlap(one: Option, other: Option) -> bool:
    return one.correction.start < other.correction.end and other.correction.start < one.correction.end


def _changes(text: str, options: Sequence[Option]) -> list[Correction]:
    corrections = (option.correction for option in sorted(options, key=_span))
    return [one for one in corrections if one.best != text[one.start : one.end]]
