"""Reads Label Studio's exports: the nested JSON, and the flat JSON-MIN, CSV and TSV."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from textattack_probe.datasets.annotations.merging import Annotation, Labels, as_labels, object_in, objects_in
from textattack_probe.datasets.columns import label_choices, label_columns
from textattack_probe.datasets.table import Record, Table
from textattack_probe.text.labels import is_number, label_key

_BOOKKEEPING = {"annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
_CONTROLS = ("choices", "taxonomy", "rating")


def annotations_in(table: Table, asked: Sequence[str]) -> list[Annotation]:
    has_tasks = not {"annotations", "completions", "predictions"}.isdisjoint(table.columns)
    if has_tasks and any(map(object_in, table.first_cells("data"))):
        return [one for number, task in enumerate(table.records) for one in _nested(number, task)]
    if {"annotation_id", "annotator", "lead_time"} <= set(table.columns):
        return _flat(table, asked)
    return []


def _nested(number: int, task: Record) -> Iterator[Annotation]:
    """A model's `predictions` are no labels. Annotations that are marked as the ground truth overrule the others."""
    record = Record(task.place, {"id": task.cells.get("id"), **object_in(task.cells.get("data"))})
    listed = objects_in(task.cells.get("annotations") or task.cells.get("completions"))
    finished = [one for one in listed if not (one.get("was_cancelled") or one.get("skipped"))]
    yield Annotation(number, record, None)
    for annotation in [one for one in finished if one.get("ground_truth")] or finished:
        answers: dict[str, Labels] = {}
        for result in objects_in(annotation.get("result")):
            value = object_in(result.get("value"))
            if _is_about_the_whole_text(value):
                answers.setdefault(str(result.get("from_name", "label")), []).extend(_labels_in(value))
        yield Annotation(number, record, answers)


def _is_about_the_whole_text(value: Mapping[str, object]) -> bool:
    return "start" not in value and any(control in value for control in _CONTROLS)


def _labels_in(value: object) -> Labels:
    """Read a label, or a control's value such as `{"choices": [...]}`. A path in a taxonomy means its last name."""
    if not isinstance(value, Mapping):
        return [value]
    chosen = [one for control in _CONTROLS for one in as_labels(value.get(control))]
    return [one[-1] if isinstance(one, list) and one else one for one in chosen]


def _flat(table: Table, asked: Sequence[str]) -> list[Annotation]:
    """Each annotation is a row. Its label stands alone, or with others in the control's value."""
    table = replace(table, columns=[column for column in table.columns if column not in _BOOKKEEPING])
    controls = [column for column in table.columns if _holds_controls(table, column)]
    questions = label_columns(table, asked, ()) if asked else _questions(table, controls)
    annotations = []
    for number, row in enumerate(table.records):
        fields = {column: row.cells.get(column) for column in table.columns if column not in questions}
        answers = {name: _labels_in_cell(row.cells.get(name)) for name in questions}
        is_annotated = is_number(label_key(row.cells.get("annotation_id")))
        key = str(row.cells.get("id") or f"row {number}")
        annotations.append(Annotation(key, Record(row.place, fields), answers if is_annotated else None))
    return annotations


def _questions(table: Table, controls: list[str]) -> list[str]:
    """The flat formats do not say which columns are answers, so those that look like labels count too."""
    others = replace(table, columns=[column for column in table.columns if column not in controls])
    return [*controls, *label_choices(others, ())]


def _holds_controls(table: Table, column: str) -> bool:
    return any(_is_about_the_whole_text(value) for cell in table.first_cells(column) for value in objects_in(cell))


def _labels_in_cell(cell: object) -> Labels:
    return [label for value in as_labels(cell) for label in _labels_in(value)]
