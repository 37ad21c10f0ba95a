"""Changes to a whole text that cost an abuser nothing."""

from collections.abc import Iterable, Sequence

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.disguises.rewriter import rewritten
from textattack_probe.disguises.rewrites import KINDS, Change, changes_in
from textattack_probe.language.profiles import get_language
from textattack_probe.text.attacked import apply_edit, columns_of, whole_words
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Edit
from textattack_probe.utils.validation import check_choices


class Rewrite(Transformation):
    """Writes every word or space in another way, so that a person still reads the text. Protected text stays.

    Args:
        kinds: Any of those in docs/threats.md, such as `separators`, `styled` and `filler`.
        language: Its code, such as `en`.
        keep: Further words or patterns that stay.
    """

    def __init__(self, *, kinds: Sequence[str] = KINDS, language: str = "en", keep: str | Sequence[str] = ()) -> None:
        self.kinds = tuple(dict.fromkeys(check_choices("kinds", "kind of rewrite", kinds, KINDS)))
        self.language = get_language(language).code
        self._protection = Protection(keep)

    def changes_of(self, kind: str) -> list[Change]:
        return changes_in(self.language)[kind]

    def rewritten(self, text: AttackedText, indices: Iterable[int], changes: Sequence[Change]) -> AttackedText:
        """Return the text with the changes, in each column that has a word in `indices`."""
        words = whole_words(text)
        free = {words[index].column for index in indices if index in words}
        for column, old in list(columns_of(text).items()):
            if column in free:
                text = apply_edit(text, Edit(column, 0, len(old), rewritten(old, changes, self._protection)))
        return text

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        indices = list(indices_to_modify)
        changes = (change for kind in self.kinds for change in self.changes_of(kind))
        texts = (self.rewritten(current_text, indices, [change]) for change in changes)
        return list({text.text: text for text in texts if text.text != current_text.text}.values())

    def extra_repr_keys(self) -> list[str]:
        return ["kinds", "language"]
