"""Keeps an attack from writing abuse that the text did not have."""

from collections.abc import Sequence

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.language.profanity import adds_profanity
from textattack_probe.language.profiles import get_language
from textattack_probe.text.spans import Columns


class NoProfanity(TextConstraint):
    """Rejects a candidate that adds profanity or a slur. What the original has may stay, or be misspelt.

    Args:
        language: Its code, such as `en`. docs/languages.md says which have a word list.
    """

    def __init__(self, language: str = "en") -> None:
        super().__init__()
        self.language = get_language(language).code

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        old = " ".join(original.values())
        return [not adds_profanity(old, " ".join(new.values()), self.language) for new in candidates]

    def extra_repr_keys(self) -> list[str]:
        return ["language"]
