"""Keyboard typos (Pruthi et al., 2019)."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from more_itertools import interleave_longest, unique_everseen

from textattack_probe.language.keyboards import LAYOUTS, neighbours
from textattack_probe.text.spans import Span, graphemes
from textattack_probe.transformations.span_swap import SpanSwap
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_choice, check_choices, check_count

KINDS = ("swap", "delete", "insert", "keyboard")
# Bounds the work on a token of thousands of characters. No real word has this many letters.
_MOST_PLACES = 80


class Typos(SpanSwap):
    """One typo in a word. Its first and last letters stay, as do digits and punctuation.

    Args:
        kinds: Any of `swap` (two neighbours), `delete`, `insert` (a letter) and `keyboard` (a neighbouring key).
        keyboard: Such as `qwerty`, `qwertz`, `azerty` or `йцукен`.
        min_length: Shorter words are left alone.
        max_candidates: Typos for each word, drawn from the kinds in turn. None gives them all.
        seed: Decides, with the word, which are drawn.
    """

    def __init__(
        self,
        *,
        kinds: Sequence[str] = KINDS,
        keyboard: str = "qwerty",
        min_length: int = 4,
        max_candidates: int | None = 64,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.kinds = check_choices("kinds", "typo kind", kinds, KINDS)
        check_choice("keyboard", keyboard, LAYOUTS)
        check_count("min_length", min_length)
        check_count("max_candidates", max_candidates, optional=True)
        check_count("seed", seed, 0)
        self.keyboard, self.min_length, self.max_candidates, self.seed = keyboard, min_length, max_candidates, seed

    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        return self._get_replacement_words(word.read(columns))

    def _get_replacement_words(self, word: str) -> list[str]:
        letters = graphemes(word)
        if len(letters) < self.min_length:
            return []
        generator = seeded(self.seed, word)
        places = [place for place in range(1, len(letters)) if letters[place][0].isalpha()]
        places = generator.sample(places, min(len(places), _MOST_PLACES))
        by_kind = [list(self._edits(kind, letters, places)) for kind in self.kinds]
        for edits in by_kind:
            generator.shuffle(edits)
        typos = ("".join([*letters[:start], text, *letters[end:]]) for start, end, text in interleave_longest(*by_kind))
        return list(islice((typo for typo in unique_everseen(typos) if typo != word), self.max_candidates))

    def _edits(self, kind: str, letters: list[str], places: list[int]) -> Iterator[tuple[int, int, str]]:
        keys = neighbours(self.keyboard)
        last = len(letters) - 1
        on_keyboard = any(letter[0].lower() in keys for letter in letters)
        for place in places:
            letter = letters[place]
            cased = str.upper if letter.isupper() else str.lower
            if kind == "insert":
                # A word in another script was not typed on this keyboard, but a key can still bounce.
                yield from ((place, place, new) for new in (map(cased, keys) if on_keyboard else [letter]))
            elif kind == "delete" and place < last:
                yield place, place + 1, ""
            elif kind == "keyboard" and place < last:
                yield from ((place, place + 1, cased(key)) for key in keys.get(letter.lower(), ""))
            elif kind == "swap" and place + 1 < last and letters[place + 1][0].isalpha():
                yield place, place + 2, letters[place + 1] + letter

    def extra_repr_keys(self) -> list[str]:
        return ["kinds", "keyboard", "max_candidates"]
