"""Reads Argilla's exports. A record's responses are its labels, and a model's suggestions never are."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

from textattack_probe.datasets.annotations.merging import Annotation, as_labels, object_in, objects_in
from textattack_probe.datasets.table import Record, Table

_RESPONSES = ".responses"
_BOOKKEEPING = ("status", "_server_id", "inserted_at", "updated_at", "external_id", "metadata", "vectors")
_UNFINISHED = ("draft", "discarded", "Discarded")

# For each question, its responses as objects with a `value`, and perhaps a `status`.
_Responses = Mapping[str, list[Mapping[str, object]]]


def annotations_in(table: Table) -> list[Annotation]:
    if {"fields", "responses"} <= set(table.columns) and any(map(object_in, table.first_cells("fields"))):
        read = _nested
    elif any(column.endswith((_RESPONSES, ".suggestion")) for column in table.columns):
        read = _flat
    elif {"annotation", "annotation_agent"} <= set(table.columns):
        read = _text_classification_record
    elif any(_is_response(one) for record in table.head for cell in record.cells.values() for one in _listed(cell)):
        read = _feedback_record
    else:
        return []
    annotations: list[Annotation] = []
    for number, record in enumerate(table.records):
        fields, responses = read(record.cells)
        annotations += _annotations(number, Record(record.place, fields), responses)
    return annotations


def _annotations(number: int, record: Record, responses: _Responses) -> Iterator[Annotation]:
    yield Annotation(number, record, None)
    for question, listed in responses.items():
        for response in listed:
            if response.get("status") not in _UNFINISHED and response.get("value") is not None:
                yield Annotation(number, record, {question: as_labels(response["value"])}, answers_all=False)


def _nested(cells: Mapping[str, object]) -> tuple[Mapping[str, object], _Responses]:
    """Read a record as `to_json` of version 2 writes it."""
    fields = {"id": cells.get("id"), **object_in(cells.get("fields"))}
    return fields, {name: objects_in(listed) for name, listed in object_in(cells.get("responses")).items()}


def _flat(cells: Mapping[str, object]) -> tuple[Mapping[str, object], _Responses]:
    """Read a record as `to_datasets` of version 2 writes it, with columns such as `label.responses`."""
    responses: dict[str, list[Mapping[str, object]]] = {}
    for column in cells:
        if column.endswith(_RESPONSES):
            pairs = zip_longest(as_labels(cells[column]), as_labels(cells.get(f"{column}.status")))
            responses[column.removesuffix(_RESPONSES)] = [{"value": value, "status": status} for value, status in pairs]
    return _without(cells, _RESPONSES, ".suggestion"), responses


def _text_classification_record(cells: Mapping[str, object]) -> tuple[Mapping[str, object], _Responses]:
    """Read a record of version 1, which has one annotation."""
    inputs = object_in(cells.get("inputs")) or {"text": cells.get("text")}
    response = {"value": cells.get("annotation"), "status": cells.get("status")}
    return {"id": cells.get("id"), **inputs}, {"annotation": [response]}


def _feedback_record(cells: Mapping[str, object]) -> tuple[Mapping[str, object], _Responses]:
    """Read a record of version 1's `FeedbackDataset`, which has a column of responses for each question."""
    responses = {name: objects_in(cell) for name, cell in cells.items() if isinstance(cell, list)}
    fields = {name: cell for name, cell in cells.items() if name not in responses}
    return _without(fields, "-suggestion"), responses


def _without(cells: Mapping[str, object], *marks: str) -> Mapping[str, object]:
    names = [name for name in cells if name not in _BOOKKEEPING and not any(mark in name for mark in marks)]
    return {name: cells[name] for name in names}


def _listed(cell: object) -> list[Mapping[str, object]]:
    return objects_in(cell) if isinstance(cell, list) else []


def _is_response(value: Mapping[str, object]) -> bool:
    return {"user_id", "value", "status"} <= set(value)
