"""Word swaps proposed by a masked language model (BAE-R; Garg and Ramakrishnan, 2020)."""

from collections.abc import Mapping, Sequence

import regex
from textattack.shared import AttackedText

from textattack_probe.language.morphology import fits_in_place_of, inflect
from textattack_probe.language.profiles import get_language
from textattack_probe.language.tagger import HantaTagger, coarse, tags_in_context
from textattack_probe.models.masked_lm import MaskedLanguageModel, MaskedPlace
from textattack_probe.runtime.casing import match_case
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.text.changes import surroundings
from textattack_probe.text.spans import Span
from textattack_probe.transformations.span_swap import SpanSwap
from textattack_probe.utils.validation import check_count, check_flag

_CONTEXT_WORDS = 30
_ELIDED = regex.compile(r"\p{L}+['’](?=\p{L})")


class MaskedWordSwap(SpanSwap):
    """Replaces a word with a whole content word that fits its place, in its case and, in English, its inflection.

    Args:
        language: Its code, such as `en`.
        model: A masked language model's hub name or folder, if not the language's default.
        max_candidates: How many of the model's words to consider for each place.
        show_original: Let the model see the word that it replaces. It then proposes near synonyms, where otherwise
            it proposes whatever fits, opposites included.
    """

    def __init__(
        self, *, language: str = "en", model: str | None = None, max_candidates: int = 50, show_original: bool = False
    ) -> None:
        super().__init__()
        check_count("max_candidates", max_candidates)
        check_flag("show_original", show_original)
        self.language, self.max_candidates, self.show_original = language, max_candidates, show_original
        record = get_language(language)
        self.model = record.helper(model or record.masked_lm, "masked language model")
        self._tagger = HantaTagger()
        self._masked_lm = MaskedLanguageModel(self.model, language)
        self._filled: dict[MaskedPlace, list[str]] = {}

    def prepare(self, text: AttackedText, indices: Sequence[int]) -> None:
        words = whole_words(text)
        gaps = [self._gap(columns_of(text), words[index]) for index in indices if index in words]
        if gaps and gaps[0] not in self._filled:
            self._filled = dict(zip(gaps, self._masked_lm.fill(gaps, self.max_candidates), strict=True))

    def _gap(self, columns: Mapping[str, str], word: Span) -> MaskedPlace:
        word = self._without_elision(columns, word)
        left, right = surroundings(columns, word, _CONTEXT_WORDS)
        return MaskedPlace(left, right, word.read(columns) if self.show_original else None)

    def _without_elision(self, columns: Mapping[str, str], word: Span) -> Span:
        """The word without an elided article in front: the `eau` of `l'eau`."""
        elided = get_language(self.language).elides and _ELIDED.match(word.read(columns))
        return Span(word.column, word.start + elided.end(), word.end) if elided else word

    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        old, gap = self._without_elision(columns, word).read(columns), self._gap(columns, word)
        elided = word.read(columns).removesuffix(old)
        if elided and get_language(self.language).is_stop_word(old):
            return []
        proposed = self._filled[gap] if gap in self._filled else self._masked_lm.fill([gap], self.max_candidates)[0]
        proposed = [new for new in proposed if not get_language(self.language).is_stop_word(new)]
        proposed = [new for new in proposed if fits_in_place_of(old, new, self.language)]
        if self.language == "en":
            tag = tags_in_context(self._tagger, gap.left, old, gap.right)[0]
            proposed = [self._inflected(new, tag) for new in proposed]
        cased = dict.fromkeys(match_case(new, old) for new in proposed)
        return [elided + new for new in cased if new.lower() != old.lower()]

    def _inflected(self, word: str, tag: str) -> str:
        """The word in the tag's form, if that is a verb's or its own class's: `good` does not become `goods`."""
        return inflect(word, tag) if coarse(tag) in ("VERB", coarse(self._tagger.tag([word])[0])) else word

    def extra_repr_keys(self) -> list[str]:
        return ["model", "max_candidates", "show_original"]
