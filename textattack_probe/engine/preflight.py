"""Checks, before any attack and for a few dozen queries, that attacking the model would mean anything."""

from collections.abc import Sequence

from textattack_probe.engine.inference import ask, tolerance_of
from textattack_probe.engine.serving import check_usable
from textattack_probe.text.spans import Columns
from textattack_probe.victims.base import Victim
from textattack_probe.victims.signatures import agree, signature_of

ROWS = 16
_UNRELATED = "The kettle is beside the window."


def ignored_columns(victim: Victim, texts: Sequence[Columns], max_seconds: float) -> list[str]:
    """Return those of an example's several texts whose replacement never changes the model's output."""
    columns = list(texts[0]) if len(texts[0]) > 1 else []
    return [column for column in columns if not _depends_on(column, victim, texts, max_seconds)]


def _depends_on(column: str, victim: Victim, texts: Sequence[Columns], max_seconds: float) -> bool:
    for place, text in enumerate(texts):
        try:
            usual = signature_of(ask(victim, text, max_seconds))
            for other in dict.fromkeys([_UNRELATED, texts[place - 1][column]]):
                replaced = signature_of(ask(victim, {**text, column: other}, max_seconds))
                if not agree(usual, replaced, tolerance_of(victim)):
                    return True
        except Exception:  # A failure does not show that the column is ignored.
            check_usable(victim)
            return True
    return False


def about_ignored(column: str) -> str:
    return (
        f"The model's answer does not depend on the {column}: putting an unrelated text in its place, which removes "
        "the answer, changes nothing either. So no attack on it is evidence. See that the model reads what it is "
        "given, and does not look up its own."
    )
