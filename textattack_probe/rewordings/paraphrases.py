"""Which part of an example a language model may write anew."""

from textattack_probe.rewordings.kinds import main_column
from textattack_probe.runtime.sentences import sentence_starts
from textattack_probe.text.spans import Columns, Span

# The entailment model overlooks a changed fact in a longer text.
_LONGEST = 400


def part_to_rewrite(columns: Columns) -> Span:
    """Return the main column, or as many of a long one's first sentences as fit. It is empty if none does."""
    text = columns[column := main_column(columns)]
    end = max((end for end in (*sentence_starts(text), len(text)) if end <= _LONGEST), default=0)
    return Span(column, 0, len(text[:end].rstrip()))


def rewritten_part(original: Columns, perturbed: Columns) -> tuple[str, str] | None:
    """Return that part as it was and as it is, or None if anything else differs or the part has doubled."""
    part = part_to_rewrite(original)
    text = perturbed[part.column]
    new = text[: max(0, len(text) - len(original[part.column]) + part.end)]
    is_alone = part.end and new.strip() and part.replace(new).apply(original) == dict(perturbed)
    return (part.read(original), new) if is_alone and len(new) <= 2 * part.end + 20 else None
