"""Which words an attack may touch."""

from collections.abc import Sequence

from textattack.constraints import PreTransformationConstraint
from textattack.shared import AttackedText

from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.text.spans import graphemes
from textattack_probe.utils.validation import check_count


class ContentWordsOnly(PreTransformationConstraint):
    """Leaves alone stop words in any letter case, and tokens without a letter.

    Args:
        language: Its code, such as `en`.
        min_length: Shorter words are left alone too.
    """

    def __init__(self, language: str = "en", *, min_length: int = 1) -> None:
        check_count("min_length", min_length)
        self.language, self.min_length = get_language(language).code, min_length

    def _get_modifiable_indices(self, current_text: AttackedText) -> set[int]:
        language, columns = get_language(self.language), columns_of(current_text)
        return {
            index
            for index, span in whole_words(current_text).items()
            if not language.is_stop_word(word := span.read(columns))
            and any(map(str.isalpha, word))
            and len(graphemes(word)) >= self.min_length
        }

    def extra_repr_keys(self) -> list[str]:
        return ["language", "min_length"]


class ProtectedColumns(PreTransformationConstraint):
    """Keeps the named columns as they are. A name that the example lacks is an error, not a silent pass."""

    def __init__(self, columns: str | Sequence[str]) -> None:
        if not isinstance(columns, str | list | tuple | set):
            raise ProbeError(f"The columns to protect must be a name or a list of names, not {columns!r}.")
        self.columns = [columns] if isinstance(columns, str) else list(columns)

    def _get_modifiable_indices(self, current_text: AttackedText) -> set[int]:
        present = columns_of(current_text)
        for column in self.columns:
            if column not in present:
                raise ProbeError(f"Cannot protect the column {column!r}: the example has {', '.join(present)}.")
        return {index for index, span in whole_words(current_text).items() if span.column not in self.columns}

    def extra_repr_keys(self) -> list[str]:
        return ["columns"]
