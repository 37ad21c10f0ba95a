"""A new word plays the old one's part."""

from collections.abc import Sequence

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.language.tagger import HantaTagger, Tagger, coarse, tags_in_context
from textattack_probe.text.changes import Change, find_changes, surroundings
from textattack_probe.text.spans import Columns

_CONTEXT_WORDS = 5


class SamePartOfSpeech(TextConstraint):
    """Each changed word keeps its coarse part of speech, tagged in the original's context.

    Args:
        language: Its code, such as `en`.
        tagger: An object whose `tag(words)` returns one tag a word, if not HanTa.
    """

    def __init__(self, language: str = "en", *, tagger: Tagger | None = None) -> None:
        super().__init__()
        self.language, self.tagger = language, tagger or HantaTagger(language)

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        return [all(self._keeps(original, change) for change in find_changes(original, new)) for new in candidates]

    def _keeps(self, original: Columns, change: Change) -> bool:
        left, right = surroundings(original, change.old_span, _CONTEXT_WORDS)
        old, new = (tags_in_context(self.tagger, left, words, right) for words in (change.old, change.new))
        return list(map(coarse, old)) == list(map(coarse, new))

    def extra_repr_keys(self) -> list[str]:
        return ["language"]
