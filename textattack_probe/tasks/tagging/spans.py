"""Reads spans in the forms that data files, spaCy, Presidio, Transformers and servers give them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.tagging.entities import Entity
from textattack_probe.tasks.tagging.type_names import split_tag

# A span with the tagger's confidence in it, which is 1 where it gives none.
Scored = tuple[Entity, float]

LISTS = ("spans", "entities", "ents", "Entities")
# spaCy's `start` counts tokens, so its `start_char` comes first.
_STARTS = ("start_char", "start_offset", "start", "begin", "BeginOffset")
_ENDS = ("end_char", "end_offset", "end", "EndOffset")
_LABELS = ("label_", "entity_group", "entity_type", "label", "labels", "type", "Type", "entity", "tag")
_SCORES = ("score", "Score", "confidence")
_FORM = '{"start": 0, "end": 3, "label": "PER"}'


def _field(span: object, names: Sequence[str]) -> object:
    values = (span.get(name) if isinstance(span, Mapping) else getattr(span, name, None) for name in names)
    return next((value for value in values if value is not None), None)


def listed_spans(given: object) -> Sequence[object]:
    """Return the spans of a list, or of an object that holds one, such as spaCy's `Doc`."""
    # A `Doc` has `spans` too, which is no list.
    found = (given, *(_field(given, [name]) for name in LISTS))
    if (spans := next((one for one in found if isinstance(one, list | tuple)), None)) is None:
        raise ProbeError(f"{str(given)[:60]!r} is not a list of spans such as [{_FORM}]. For none, give [].")
    return spans


def read_span(span: object) -> Scored:
    if isinstance(span, list | tuple) and len(span) in (3, 4):
        span = dict(zip(("start", "end", "label", "score"), span, strict=False))
    start, end, label, score = (_field(span, names) for names in (_STARTS, _ENDS, _LABELS, _SCORES))
    start, end = (int(one) if isinstance(one, str) and one.isdecimal() else one for one in (start, end))
    label = label[0] if isinstance(label, list) and len(label) == 1 else label
    if not (isinstance(start, Real) and isinstance(end, Real) and isinstance(label, str) and label.strip()):
        raise ProbeError(f"{str(span)[:80]} is not a span such as {_FORM}.")
    if any(isinstance(one, bool) or not float(one).is_integer() for one in (start, end)):
        raise ProbeError(f"The start and the end of {str(span)[:80]} must be whole numbers.")
    confidence = float(score) if isinstance(score, Real) and math.isfinite(score) else 1.0
    return Entity(int(float(start)), int(float(end)), label.strip()), confidence


def read_spans(given: object, text: str) -> list[Scored]:
    """Read a text's spans, and refuse one that does not lie in it, or says that it holds other words."""
    scored = []
    for span in listed_spans(given):
        entity, score = read_span(span)
        where = f"The span from {entity.start} to {entity.end}"
        if not 0 <= entity.start <= entity.end <= len(text):
            raise ProbeError(f"{where} does not lie in its text, which has {len(text)} characters.")
        if isinstance(words := _field(span, ["text"]), str) and words.strip() != entity.read(text).strip():
            raise ProbeError(
                f"{where} holds {entity.read(text)[:40]!r}, and says {words[:40]!r}. Offsets count characters from 0, "
                "and the end is the first one after the span."
            )
        scored.append((entity.trimmed(text), score))
    return scored


def joined(tagged: Sequence[Scored], text: str) -> list[Scored]:
    """Make whole spans of pieces with tags such as `B-PER` and `I-PER`. The least certain piece gives the score."""
    spans: list[Scored] = []
    for piece, score in sorted(tagged):
        prefix, label = split_tag(piece.label)
        if label == "O" or piece.start == piece.end:
            continue
        last, least = spans[-1] if spans else (None, 1.0)
        if last and prefix and last.label == label and last.end <= piece.start:
            gap = text[last.end : piece.start]
            if not gap or (gap.isspace() and prefix in "IEL"):
                spans[-1] = replace(last, end=piece.end), min(least, score)
                continue
        spans.append((replace(piece, label=label), score))
    return spans
