"""It takes a list of texts, or one text. For each it returns spans with a start, an end and a label: as dicts,
tuples or objects, or as spaCy's Doc.
"""

import re
from collections.abc import Callable, Mapping
from typing import TypedDict, cast


class Entity(TypedDict):
    start: int
    end: int
    types: list[str]


class Case(TypedDict):
    truth: dict[str, list[Entity]]


def is_right(model: Callable[..., object], texts: Mapping[str, str], case: Case, run: object) -> bool:
    """Spans of its type must cover each entity that the model found in the unchanged text."""
    (text,) = texts.values()
    try:
        (answer,) = cast("list[object]", model([text]))
        spans = spans_in(answer)
    except Exception:  # It may take one text, and if not, this fails too.
        spans = spans_in(model(text))
    for entity in case["truth"][text]:
        own = [(start, end) for start, end, label in spans if not set(type_keys(label)).isdisjoint(entity["types"])]
        places = range(entity["start"], entity["end"])
        telling = [at for at in places if text[at].isalnum()] or places
        if not all(any(start <= at < end for start, end in own) for at in telling):
            return False
    return True


def spans_in(answer: object) -> list[tuple[int, int, str]]:
    lists = (answer, *(field(answer, name) for name in ("spans", "entities", "ents", "Entities")))
    listed = next((one for one in lists if isinstance(one, (list, tuple))), None)
    if listed is None:
        raise TypeError(f"The model answered {answer!r}, which is no list of spans.")
    return [span_of(span) for span in listed]


def span_of(span: object) -> tuple[int, int, str]:
    if isinstance(span, (list, tuple)):
        start, end, label = span[:3]
    else:
        start = field(span, "start_char", "start_offset", "start", "begin", "BeginOffset")
        end = field(span, "end_char", "end_offset", "end", "EndOffset")
        label = field(span, "label_", "entity_group", "entity_type", "label", "type", "Type", "entity", "tag")
    if start is None or end is None or not isinstance(label, str):
        raise TypeError(f"The model gave {span!r}, which is no span with a start, an end and a label.")
    return int(start), int(end), label


def field(holder: object, *names: str) -> object:
    values = (holder.get(name) if isinstance(holder, dict) else getattr(holder, name, None) for name in names)
    return next((value for value in values if value is not None), None)


def type_keys(label: str) -> list[str]:
    """A label may have a prefix, as `B-PER` has."""
    return [re.sub(r"[\W_]+", "", one.casefold()) for one in (label, re.sub(r"^[BIESLU][-_]", "", label))]
