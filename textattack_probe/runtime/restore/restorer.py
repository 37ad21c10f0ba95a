"""The plausible readings of a text, with their weights."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import regex

from .corrections import Correction, composed, rewrite
from .disguises import Undisguiser
from .lexicon import Lexicon
from .spacing import spacing_corrections
from .stray_marks import stray_mark_corrections
from .typos import Option, TypoFinder, Word

# Given the texts before and after a gap, the natural logarithm of each word's chance there, or None if it cannot tell.
Judge = Callable[[str, str, Sequence[str]], Sequence[float | None]]

MOST_JUDGED = 8  # words of one text. The rest are weighed by the counts alone.
# Logarithms to base 10. The language model is asked if the two best options are this close.
_CLOSE = 2.5
_MOST_SHIFT = 3.0
_UNSCORED = -1.0  # a word that the model has no token for is rarer than most
# The eight words on each side of a gap.
_BEFORE, _AFTER = regex.compile(r"(?r)(?:\w++\W*+){0,8}$"), regex.compile(r"\W*+(?:\w++\W*+){0,8}")
_MOST_CONTEXT = 200  # characters on each side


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

    def __init__(self, lexicon: Lexicon, judge: Judge | None = None) -> None:
        self.lexicon, self.judge = lexicon, judge
        undisguiser = Undisguiser(lexicon)
        self._typos, self.reach = TypoFinder(undisguiser), undisguiser.reach
        joins = (partial(step, lexicon=lexicon) for step in (stray_mark_corrections, spacing_corrections))
        self._steps: list[Callable[[str], list[Correction]]] = [undisguiser.corrections, *joins]

    def __reduce__(self) -> tuple[object, ...]:
        return Restorer, (self.lexicon, self.judge)

    def corrections(self, text: str, *, with_judge: bool = True) -> list[Correction]:
        """The corrections that turn the text into its likeliest reading."""
        undisguising, plain, doubts = self._read(text, with_judge)
        return composed(text, undisguising, _changes(plain, [options[0] for options in doubts]))

    def by_rank(self, text: str, widest_gap: float, most: int) -> list[str]:
        """The likeliest reading, then that with the next best correction of every doubtful word, and so on."""
        _, plain, doubts = self._read(text)
        ranked = [
            [best, *(one for one in others if best.gain - one.gain <= widest_gap and _changes(plain, [one]))]
            for best, *others in doubts
        ]
        ranks = range(min(max(map(len, ranked), default=1), most))
        chosen = ([options[min(rank, len(options) - 1)] for options in ranked] for rank in ranks)
        return [rewrite(plain, _changes(plain, options)) for options in chosen]

    def readings(self, text: str, widest_gap: float, most_rivals: int) -> Readings:
        _, plain, doubts = self._read(text)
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

    def _read(self, text: str, with_judge: bool = True) -> tuple[list[Correction], str, list[list[Option]]]:
        """Return the corrections that undo the disguises, the text that they make, and its doubts."""
        plain = head = text[: self.reach(text)]
        undisguising: list[Correction] = []
        for step in self._steps:
            if corrections := step(plain):
                undisguising, plain = composed(head, undisguising, corrections), rewrite(plain, corrections)
        return undisguising, plain + text[len(head) :], self._doubts(plain, self.judge if with_judge else None)

    def _doubts(self, text: str, judge: Judge | None) -> list[list[Option]]:
        """Each doubtful word's options, the likeliest first. The likeliest of two words never overlap."""
        words, doubtful = self._typos.words(text)
        doubts: list[tuple[Word, list[Option]]] = []
        for place in doubtful:
            taken = doubts[-1][1][0].correction.end if doubts else 0
            options = [one for one in self._typos.options(text, words, place) if one.correction.start >= taken]
            if len(options) > 1:
                doubts.append((words[place], options))
        guesses, judged = [options[0] for _, options in doubts], 0
        times = Counter(word.key for word, _ in doubts)
        weighed: list[list[Option]] = []
        for doubt, (word, options) in enumerate(doubts):
            taken = weighed[-1][0].correction.end if weighed else 0
            if len(options := [one for one in options if one.correction.start >= taken]) < 2:
                continue
            lead_of = partial(self._typos.lead_needed, text, word, is_repeated=times[word.key] > 1)
            is_close = options[0].gain - options[1].gain <= _CLOSE + min(lead_of(options[0]), _CLOSE)
            if judge and judged < MOST_JUDGED and is_close:
                judged += 1
                options = self._in_context(text, options, [*guesses[:doubt], *guesses[doubt + 1 :]], judge)
            weighed.append(_sparing(word, options, lead_of(options[0])))
        return weighed

    def _in_context(self, text: str, options: list[Option], others: Sequence[Option], judge: Judge) -> list[Option]:
        """The options, weighed again by the judge. `others` are the first guesses at the other doubtful words.

        With those put in, the judge sees the same gap for most typos of the text, so one pass serves them all.
        """
        single = [one for one in options if len(one.keys) == 1]
        shifts: dict[Option, float] = {}
        for span in dict.fromkeys(_span(one) for one in single if options[0].gain - one.gain <= _CLOSE):
            fitting = [one for one in single if _span(one) == span]
            chances = judge(*_gap(text, *span, others), [one.correction.best for one in fitting])
            shifts |= {one: self._shift(one, chance) for one, chance in zip(fitting, chances, strict=True)}
        shifted = [one._replace(gain=one.gain + shifts.get(one, 0.0)) for one in options]
        return sorted(shifted, key=lambda option: -option.gain)

    def _shift(self, option: Option, natural_log_chance: float | None) -> float:
        """How much likelier the word is in this place than anywhere."""
        if natural_log_chance is None:
            return _UNSCORED
        shift = natural_log_chance / math.log(10) - self.lexicon.log_share(option.keys[0])
        return max(-_MOST_SHIFT, min(shift, _MOST_SHIFT))


def _sparing(word: Word, options: list[Option], lead: float) -> list[Option]:
    """Put the word as it is written level with the best word in its place, and first, unless that has the lead."""
    best = options[0]
    own = next((one for one in options if one.correction == Correction(word.start, word.end, word.written)), None)
    if own is None or best.gain - own.gain > lead:
        return options
    return [own._replace(gain=best.gain), *(one for one in options if one is not own)]


def _gap(text: str, start: int, end: int, others: Sequence[Option]) -> tuple[str, str]:
    left = rewrite(text[:start], [one.correction for one in others if one.correction.end <= start])
    after = [one.correction for one in others if one.correction.start >= end]
    right = rewrite(text, after)[end:]
    before, following = _BEFORE.search(left[-_MOST_CONTEXT:]), _AFTER.match(right[:_MOST_CONTEXT])
    assert before and following
    return _encodable(before[0]), _encodable(following[0])


def _encodable(text: str) -> str:
    """The text with `?` for each lone surrogate, on which the language model's tokenizer would raise."""
    return text.encode(errors="replace").decode()


def _span(option: Option) -> tuple[int, int]:
    return option.correction.start, option.correction.end


def _overlap(one: Option, other: Option) -> bool:
    return one.correction.start < other.correction.end and other.correction.start < one.correction.end


def _changes(text: str, options: Sequence[Option]) -> list[Correction]:
    """Return the corrections in order, without those that change nothing or overlap an earlier one."""
    changes: list[Correction] = []
    for one in (option.correction for option in sorted(options, key=_span)):
        if one.best != text[one.start : one.end] and one.start >= (changes[-1].end if changes else 0):
            changes.append(one)
    return changes
