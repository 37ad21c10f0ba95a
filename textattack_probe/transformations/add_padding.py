"""Harmless sentences around a classifier's text."""

from collections.abc import Iterable, Sequence

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.datasets.padding import padding_sentences
from textattack_probe.language.profiles import get_language
from textattack_probe.text.attacked import apply_edit, columns_of, free_columns
from textattack_probe.text.padding import count_words
from textattack_probe.text.spans import Edit
from textattack_probe.utils.validation import check_choices, check_count

POSITIONS = ("after", "before")


class AddPadding(Transformation):
    """Adds one sentence before or after the untouched text, or the longer text of a pair.

    Args:
        sentences: A list, or a data file of them. By default the language's bundled, neutral ones.
        exclude: For a labelled file, the class whose rows are not harmless.
        positions: `after`, `before` or both.
        max_words: Longer sentences are left out.
        language: Its code, such as `en`.
        seed: Decides which sentences of a large file are drawn.
    """

    def __init__(
        self,
        *,
        sentences: object = None,
        exclude: str | int | None = None,
        positions: Sequence[str] = POSITIONS,
        max_words: int = 20,
        language: str = "en",
        seed: int = 0,
    ) -> None:
        self.positions = check_choices("positions", "position", positions, POSITIONS)
        check_count("max_words", max_words)
        check_count("seed", seed, 0)
        self.max_words, self.language = max_words, get_language(language).code
        if sentences is None:
            self.sentences = [one for one in get_language(language).padding if count_words(one) <= max_words]
        else:
            self.sentences = padding_sentences(sentences, exclude, max_words, seed)

    def padded(
        self, text: AttackedText, indices: Iterable[int], before: Sequence[str], after: Sequence[str]
    ) -> AttackedText | None:
        """The text with these sentences around it, or None if no column has a word in `indices`, which may change."""
        columns = columns_of(text)
        column = max(free_columns(text, indices), key=lambda name: len(columns[name]), default=None)
        if column is None:
            return None
        if after:
            end = len(columns[column])
            text = apply_edit(text, Edit(column, end, end, " " + " ".join(after)))
        return apply_edit(text, Edit(column, 0, 0, " ".join(before) + " ")) if before else text

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        indices = list(indices_to_modify)
        sides = [([], [one]) if side == "after" else ([one], []) for side in self.positions for one in self.sentences]
        return [text for before, after in sides if (text := self.padded(current_text, indices, before, after))]

    def extra_repr_keys(self) -> list[str]:
        return ["positions", "max_words", "language"]
