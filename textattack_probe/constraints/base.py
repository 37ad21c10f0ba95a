"""The base of the constraints that compare a candidate with the original text."""

from abc import abstractmethod
from collections.abc import Sequence

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_probe.text.attacked import columns_of
from textattack_probe.text.spans import Columns


class TextConstraint(Constraint):
    """Judges plain columns, many at a time, so it works with any transformation."""

    def __init__(self) -> None:
        super().__init__(compare_against_original=True)

    @abstractmethod
    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]: ...

    def call_many(self, transformed_texts: list[AttackedText], reference_text: AttackedText) -> list[AttackedText]:
        verdicts = self._allows(columns_of(reference_text), [columns_of(text) for text in transformed_texts])
        return [text for text, allowed in zip(transformed_texts, verdicts, strict=True) if allowed]

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        return bool(self.call_many([transformed_text], reference_text))

    # The stock methods demand a `last_transformation` attribute, which these checks do not read.
    _check_constraint_many = call_many
    __call__ = _check_constraint

    def extra_repr_keys(self) -> list[str]:
        return []
