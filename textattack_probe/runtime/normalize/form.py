"""The canonical form of a text."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain, islice

from .letters import Alphabet, sounds_of
from .segmentation import Segmenter, Word, listed_words

# The cap on the work for one text. Marks and spaces do not count, so adding them cannot push a word beyond it.
MOST_LETTERS = 100_000
_WORDS_THAT_SHOW_THE_LETTERS = 3000


class CanonicalForm:
    """Folds a text to its letters and digits, and cuts those into the likeliest words.

    The words depend on nothing but the letters, so all texts with the same letters have the same form.
    """

    def __init__(self, language: str, counts: Mapping[str, int]) -> None:
        self.language, self.counts = language, counts
        self.alphabet = Alphabet(islice(chain.from_iterable(listed_words(language)), _WORDS_THAT_SHOW_THE_LETTERS))
        self.segmenter = Segmenter(language, counts, lambda word: word.translate(self.alphabet))
        self._space = "" if self.alphabet.script in ("CJK", "HIRAGANA") else " "

    @cached_property
    def by_sound(self) -> Segmenter:
        """The words under their Latin transliteration."""
        return self.segmenter if self.alphabet.script == "LATIN" else Segmenter(self.language, self.counts, sounds_of)

    def __call__(self, text: str) -> str:
        return self.written(self.words(text))

    def words(self, text: str) -> list[Word]:
        return self.segmenter.cut(self.alphabet.letters(text))

    def written(self, words: Iterable[Word]) -> str:
        return self._space.join(word.text for word in words)
