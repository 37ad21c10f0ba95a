"""The base of the wrappers that rewrite a text before the model reads it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

from textattack_probe.defenses.base import Defense
from textattack_probe.errors import ProbeError
from textattack_probe.runtime.restore.corrections import Correction, rewrite, source_position
from textattack_probe.text.labels import ABSTAIN
from textattack_probe.text.spans import Span
from textattack_probe.victims.classifier import Objective, Trace


class CorrectingDefense(Defense):
    """A defense that rewrites the text. It traces the corrected text, and maps the tokens back to the given one."""

    @abstractmethod
    def corrections(self, text: str) -> list[Correction]:
        """The text's corrections, in order and with no overlap."""

    def correct(self, text: str) -> str:
        """The text as the model will read it."""
        return rewrite(text, self.corrections(text))

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return self.inner.token_ids([self.correct(text) for text in texts])

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        corrected, corrections = self._corrected(columns)
        return [_in_source(span, corrections) for span in self.inner.unseen(corrected)]

    def trace(
        self, columns: Mapping[str, str], objective: Objective | None = None, scales: Sequence[float] = (1.0,)
    ) -> Trace:
        corrected, corrections = self._corrected(columns)
        trace = self.inner.trace(corrected, objective, scales)
        return replace(trace, tokens=[token and _in_source(token, corrections) for token in trace.tokens])

    def _corrected(self, columns: Mapping[str, str]) -> tuple[dict[str, str], dict[str, list[Correction]]]:
        corrections = {column: self.corrections(text) for column, text in columns.items()}
        return {column: rewrite(text, corrections[column]) for column, text in columns.items()}, corrections

    def _add_abstain_class(self, option: str) -> None:
        if self.labels is None:
            raise ProbeError("To abstain, the model needs named classes. Wrap it with load_victim(f, labels=[...]).")
        if self.multi_label:
            raise ProbeError(f"{option} abstains, which a multi-label model cannot. Leave that option out.")
        if self.abstain_class is None:
            self.labels = [*self.labels, ABSTAIN]


def _in_source(span: Span, corrections: Mapping[str, Sequence[Correction]]) -> Span:
    own = corrections[span.column]
    return Span(span.column, source_position(span.start, own, end=False), source_position(span.end, own, end=True))
