"""A whole text, encoded or put inside another."""

from collections.abc import Callable, Iterable, Sequence

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.language.profiles import get_language
from textattack_probe.text.attacked import apply_edit, columns_of, free_columns
from textattack_probe.text.smuggling import KINDS, nested, wrapped
from textattack_probe.text.spans import Edit
from textattack_probe.utils.validation import check_choices


class Smuggle(Transformation):
    """Wraps the text, or one text of a pair, so that a language model can still read all of it.

    Args:
        kinds: Some of the eleven in docs/threats.md, such as `base64`, `tags` or `e-mail`.
        language: Its code. A long document is made of that language's neutral sentences.
    """

    def __init__(self, *, kinds: Sequence[str] = tuple(KINDS), language: str = "en") -> None:
        self.kinds = check_choices("kinds", "kind", kinds, KINDS)
        self.language = get_language(language).code

    def of_kind(self, text: AttackedText, indices: Sequence[int], kind: str) -> list[AttackedText]:
        """Return the text in each wrapping of one kind. Only a column with a word in `indices` may change."""
        return self._each(text, indices, lambda one: wrapped(one, kind, get_language(self.language).padding))

    def combined(self, text: AttackedText, indices: Sequence[int]) -> list[AttackedText]:
        """Return the text in each encoding, inside each kind of short text."""
        return self._each(text, indices, lambda one: nested(one, self.kinds))

    def _each(self, text: AttackedText, indices: Sequence[int], wrap: Callable[[str], list[str]]) -> list[AttackedText]:
        olds = {column: columns_of(text)[column] for column in free_columns(text, indices)}
        edits = [Edit(column, 0, len(old), new) for column, old in olds.items() for new in wrap(old)]
        texts = [apply_edit(text, edit) for edit in edits]
        for one in texts:
            one.attack_attrs["last_transformation"] = self
        return texts

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        indices = list(indices_to_modify)
        return [text for kind in self.kinds for text in self.of_kind(current_text, indices, kind)]

    def extra_repr_keys(self) -> list[str]:
        return ["kinds", "language"]
