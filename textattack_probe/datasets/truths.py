"""Reads a table's labels: a class, a score, a list of labels, or a column for each label."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from textattack_probe.datasets.cells import share_in, structure_in
from textattack_probe.datasets.columns import LABEL, holds_lists, name_key
from textattack_probe.datasets.table import Record, Table, is_blank
from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import (
    LabelSet,
    NamedLabel,
    is_number,
    is_yes_or_no,
    label_key,
    match_labels,
    split_list,
)

Value = TypeVar("Value", bound=Hashable)

_USUAL_THRESHOLD = 0.5
_FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*(?:e-\d+)?|\d+e-\d+")
_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-"}
_RARE = 0.05


@dataclass(frozen=True, slots=True)
class LabelOptions:
    """The options of `load_dataset` that say how to read labels."""

    labels: Sequence[str] | None
    threshold: float | None
    multi_label: bool

    def means_yes(self, cell: object) -> bool:
        return (share_in(cell) or 0) >= (self.threshold or _USUAL_THRESHOLD)


@dataclass(frozen=True, slots=True)
class Truths:
    """`of` gives a record's truth, which is one of `every`."""

    of: Callable[[Record], int | None]
    every: Sequence[int]
    names: list[str] | None
    notices: Sequence[str] = ()


class _Found(Generic[Value]):
    """The values that `read` gives for a table's records, with how often each occurs and where it does first."""

    def __init__(self, table: Table, read: Callable[[Record], Value]) -> None:
        self.read = read
        self.counts: Counter[Value] = Counter()
        self.places: dict[Value, str] = {}
        for record in table.records:
            self.counts[value := read(record)] += 1
            self.places.setdefault(value, record.place)

    def as_truths(self, truths: Mapping[Value, int], names: list[str] | None, notices: Sequence[str] = ()) -> Truths:
        return Truths(lambda record: truths[self.read(record)], list(dict.fromkeys(truths.values())), names, notices)


def read_truths(table: Table, columns: Sequence[str], options: LabelOptions) -> Truths:
    if not columns:
        return Truths(lambda _: None, (), None if options.labels is None else list(options.labels))
    if len(columns) > 1:
        return _from_columns(table, columns, options)
    column = columns[0]
    cells = table.first_cells(column)
    scores = all(share_in(cell) is not None for cell in cells)
    # No label at all is an empty cell, which a single class cannot be.
    filled = [str(cell) for cell in cells if not is_blank(cell)]
    separated = len(filled) < len(cells) and any(len(split_list(cell)) > 1 for cell in filled)
    if holds_lists(table, column) or (not scores and (options.multi_label or separated)):
        return _from_lists(table, column, options)
    return _from_classes(table, column, options)


def _from_columns(table: Table, columns: Sequence[str], options: LabelOptions) -> Truths:
    names = list(columns)
    scored: set[str] = set()

    def read(record: Record) -> tuple[int, ...]:
        shares = [_share(table, record, column) for column in columns]
        scored.update(column for column, share in zip(columns, shares, strict=True) if 0 < share < 1)
        return tuple(place for place, share in enumerate(shares) if options.means_yes(share))

    found = _Found(table, read)
    truths = {own: LabelSet.of(own, names, by_column=True, place=place) for own, place in found.places.items()}
    return found.as_truths(truths, names, _about_scores([name for name in names if name in scored], options))


def _share(table: Table, record: Record, column: str) -> float:
    cell = record.cells.get(column)
    if (share := share_in(cell)) is None:
        found = "empty" if is_blank(cell) else repr(str(cell)[:40])
        raise table.refusal(record, f"{column!r} is {found}, and must be from 0 to 1.")
    return share


def _about_scores(columns: Sequence[str], options: LabelOptions) -> list[str]:
    if options.threshold or not columns:
        return []
    names = ", ".join(columns)
    return [f"A score in {names} counts as a label from {_USUAL_THRESHOLD} up. --label-threshold sets that."]


def _from_lists(table: Table, column: str, options: LabelOptions) -> Truths:
    def read(record: Record) -> tuple[str, ...]:
        cell = structure_in(record.cells.get(column))
        if is_blank(cell):
            return ()
        return tuple(str(one).strip() for one in cell) if isinstance(cell, list) else tuple(split_list(str(cell)))

    found, stored = _Found(table, read), table.class_names.get(column)
    widths = set(map(len, found.places))
    shares = all(share_in(value) is not None for own in found.places for value in own)
    if shares and not stored and len(widths) == 1 and max(widths) > 1:
        # One score for each label, in the model's order.
        names = list(options.labels or map(str, range(max(widths))))
        if len(names) != max(widths):
            raise ProbeError(f"{table.source}: {column!r} has {max(widths)} values a row, for {len(names)} labels.")
        members = {own: [n for n, v in enumerate(own) if options.means_yes(v)] for own in found.places}
    else:
        keys = sorted({label_key(one) for own in found.places for one in own}, key=_in_order)
        names = list(stored or options.labels or keys)
        members = {own: _matched(table, own, names, place) for own, place in found.places.items()}
    return found.as_truths({own: LabelSet.of(members[own], names, place=found.places[own]) for own in members}, names)


def _matched(table: Table, values: Sequence[str], classes: Sequence[str], place: str) -> list[int]:
    try:
        return match_labels(values, classes)
    except ProbeError as error:
        raise ProbeError(f"{table.source}, {place}: {error}") from None


def _in_order(key: str) -> tuple[int, str]:
    return int(key) if is_number(key) else 0, key


def _from_classes(table: Table, column: str, options: LabelOptions) -> Truths:
    stored, scored = table.class_names.get(column), set()

    def read(record: Record) -> str:
        value = _label_of(table, record, column)
        if stored:
            return stored[int(label_key(value))]
        if not _FRACTION.fullmatch(value):
            return value
        # Under such a name, it may as well be what a regression predicts.
        if share_in(value) is None or (name_key(column) in LABEL and not options.threshold):
            raise ProbeError(
                f"{table.source}, {record.place}: the label {value} is a score, and an example needs a class. For "
                "scores from 0 to 1, give the lowest that means yes, with label_threshold= or --label-threshold."
            )
        scored.add(column)
        return str(int(options.means_yes(value)))

    found = _Found(table, read)
    if options.labels is not None and not options.multi_label:
        try:
            numbers = match_labels(list(found.places), options.labels, found.places)
        except ProbeError as error:
            raise ProbeError(f"{table.source}: {error}") from None
        classes = dict(zip(found.places, numbers, strict=True))
        return found.as_truths(classes, list(options.labels), _about_scores(list(scored), options))
    keys = {value: value if stored else label_key(value) for value in found.places}
    places = {keys[value]: place for value, place in reversed(found.places.items())}
    if scored and not is_yes_or_no(list(places)):
        stray = next(key for key in places if key not in ("0", "1"))
        raise ProbeError(f"{table.source}, {places[stray]}: {column!r} is {stray!r}, and must be from 0 to 1.")
    names = stored or sorted(places, key=_in_order)
    counted = not stored and all(is_number(name) and int(name) >= 0 for name in names)
    named = {
        name: NamedLabel(int(name) if counted else rank, name, names, counted or bool(stored), column, places)
        for rank, name in enumerate(names)
    }
    notices = [*_about_scores(list(scored), options), *_about_strays(table, found)]
    return found.as_truths({value: named[key] for value, key in keys.items()}, None if counted else names, notices)


def _label_of(table: Table, record: Record, column: str) -> str:
    value = record.cells.get(column)
    if is_blank(value):
        problem = (
            f"the label in {column!r} is empty. Fill it in, remove the row or, for such a model, give --multi-label."
        )
    elif isinstance(structure_in(value), list | dict):
        problem = f"{column!r} holds several values, and the rows before it one label. Give --multi-label for lists."
    elif column in table.class_names and value not in range(len(table.class_names[column])):
        problem = f"the label is {value}, so this split's labels are hidden. Choose another split."
    else:
        return str(value).strip()
    raise table.refusal(record, problem)


def _about_strays(table: Table, found: _Found[str]) -> list[str]:
    """Among numbered classes, `NA` is a missing label, and a rare -1 probably is."""
    strays = [value for value in found.places if not label_key(value).isdigit()]
    if len(strays) == len(found.places) or not all(one.lower() in _MISSING or label_key(one) == "-1" for one in strays):
        return []
    for value in strays:
        if value.lower() in _MISSING:
            raise ProbeError(
                f"{table.source}, {found.places[value]}: the label is {value!r}, and the others are numbers. Fill it "
                "in or remove the row. If it is a class, list them all with labels= or --labels."
            )
    rare = [value for value in strays if len(found.places) > 2 and found.counts[value] <= max(1, _RARE * table.size)]
    return [f"{table.source}, {found.places[one]}: the label {one} is rare, and is read as a class." for one in rare]
