"""The text around a change still says much the same."""

from collections.abc import Sequence

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.language.profiles import get_language
from textattack_probe.models.semantics import SentenceEncoder
from textattack_probe.text.changes import find_changes, windows
from textattack_probe.text.spans import Columns
from textattack_probe.utils.validation import check_count, check_share


class SentenceSimilarity(TextConstraint):
    """The window around every change keeps a cosine of at least `threshold` with the same window of the original.

    Args:
        threshold: From 0 to 1.
        window: The window's width in words.
        language: Its code, such as `en`.
        model: A sentence-transformers model's hub name or folder, if not the language's default.
    """

    expensive = True

    def __init__(
        self, threshold: float = 0.8, *, window: int = 15, language: str = "en", model: str | None = None
    ) -> None:
        super().__init__()
        check_share("threshold", threshold)
        check_count("window", window, 3)
        self.threshold, self.window = threshold, window
        record = get_language(language)
        self.model = record.helper(model or record.sentence_encoder, "sentence encoder")
        self._encoder = SentenceEncoder(self.model)

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        pairs = [
            [windows(original, new, change, self.window // 2) for change in find_changes(original, new)]
            for new in candidates
        ]
        cosines = iter(self._encoder.similarities([pair for own in pairs for pair in own]))
        return [min([next(cosines) for _ in own], default=1) >= self.threshold for own in pairs]

    def extra_repr_keys(self) -> list[str]:
        return ["threshold", "window", "model"]
