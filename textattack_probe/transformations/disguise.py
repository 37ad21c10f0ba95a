"""The spellings with which people get a word past a filter."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from more_itertools import interleave_longest
from textattack.shared import AttackedText

from textattack_probe.disguises.kinds import CASE, KINDS
from textattack_probe.disguises.rules import may_be_disguised
from textattack_probe.disguises.writer import disguises
from textattack_probe.language.profiles import get_language
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.text.changes import WORD
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Edit, Span
from textattack_probe.transformations.span_swap import SpanSwap
from textattack_probe.utils.validation import check_choices, check_count


class Disguise(SpanSwap):
    """Writes a word so that a person still reads it. Addresses, numbers and negations stay.

    Args:
        kinds: Any of `leetspeak`, `look-alikes`, `accents`, `styled`, `stretched`, `spaced`, `masked`, `case`,
            `sound-alike`, `invisible`, `tags` and `prefix`. With `case` among them, it is mixed into the others too.
        language: Its code, such as `en`.
        keep: Further words or patterns that stay.
        max_candidates: Disguises for each word, drawn from the kinds in turn.
        seed: Decides, with the word, which are drawn.

    Example:
        from textattack.augmentation import Augmenter

        Augmenter(Disguise(kinds=["leetspeak"])).augment("Claim your prize")
    """

    def __init__(
        self,
        *,
        kinds: Sequence[str] = tuple(KINDS),
        language: str = "en",
        keep: str | Sequence[str] = (),
        max_candidates: int = 24,
        seed: int = 0,
    ) -> None:
        super().__init__()
        self.kinds = tuple(dict.fromkeys(check_choices("kinds", "kind of disguise", kinds, KINDS)))
        check_count("max_candidates", max_candidates)
        check_count("seed", seed, 0)
        self.language, self.max_candidates, self.seed = get_language(language).code, max_candidates, seed
        self._protection = Protection(keep)

    def edits_of_kind(self, text: AttackedText, index: int, kind: str) -> Iterator[Edit]:
        """One word's disguises of one kind. The first is of that kind alone."""
        columns, span = columns_of(text), whole_words(text).get(index)
        if span and (word := self._word_in(columns, span)):
            yield from map(word.replace, self._of_kind(word.read(columns), kind))

    def _word_in(self, columns: Mapping[str, str], span: Span) -> Span | None:
        """The longest word in a span that may change. TextAttack's words take in quotation marks, `*`, `_` and `@`."""
        text = columns[span.column]
        start = text.rfind(" ", 0, span.start) + 1
        space = text.find(" ", span.end)
        found = WORD.finditer(text, start, len(text) if space < 0 else space)
        words = (word for word in found if span.start <= word.start() and word.end() <= span.end)
        free = (word for word in words if not self._protection.covers(text, *word.span()))
        allowed = (word for word in free if may_be_disguised(word[0], self.language))
        word = max(allowed, key=lambda one: len(one[0]), default=None)
        return Span(span.column, *word.span()) if word else None

    def _of_kind(self, word: str, kind: str) -> Iterator[str]:
        return disguises(word, kind, self.language, self.seed, recased=CASE in self.kinds)

    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        if (inner := self._word_in(columns, word)) is None:
            return []
        text = columns[word.column]
        before, after = text[word.start : inner.start], text[inner.end : word.end]
        return [before + new + after for new in self._get_replacement_words(inner.read(columns))]

    def _get_replacement_words(self, word: str) -> list[str]:
        in_turn = interleave_longest(*(self._of_kind(word, kind) for kind in self.kinds))
        return list(dict.fromkeys(islice(in_turn, self.max_candidates)))

    def extra_repr_keys(self) -> list[str]:
        return ["kinds", "language", "max_candidates"]
