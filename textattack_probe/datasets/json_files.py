"""Reads JSON and JSON Lines, in the shapes that pandas, the `datasets` library and SQuAD use."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from textattack_probe.datasets.columns import is_known
from textattack_probe.datasets.decoding import TextFile
from textattack_probe.datasets.table import MAX_BYTES_KEPT, MAX_JSON_DEPTH, Record, Table, table_of
from textattack_probe.errors import ProbeError
from textattack_probe.utils.streams import Stream

_ALL_BUT_BRACKETS = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[^"\[\]{}]++', re.DOTALL)
_SPACE = re.compile(r"[\s\ufeff]*")


def read_json(text: TextFile) -> Table:
    source = text.file.name
    if text.file.size > MAX_BYTES_KEPT:
        with suppress(ProbeError):  # Its values may span lines. Whatever else is wrong comes up again below.
            if (table := table_of(source, Stream(lambda: _json_lines(text)))).size > 1:
                return table
    values = list(_values("".join(text.lines()), source))
    if len(values) == 1 and (rows := _rows_of(values[0][1], source)) is not None:
        return table_of(source, rows)
    return table_of(source, (_record(source, f"line {line}", value) for line, value in values))


def _json_lines(text: TextFile) -> Iterator[Record]:
    for number, line in enumerate(text.lines(), start=1):
        for _, value in _values(line, text.file.name):
            yield _record(text.file.name, f"line {number}", value)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(fields := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {max(keys, key=keys.count)!r} occurs twice in one object")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def _values(text: str, source: str) -> Iterator[tuple[int, object]]:
    """Yield each top-level value with its line: one for a JSON file, many for JSON Lines."""
    brackets = _ALL_BUT_BRACKETS.sub("", text)
    if any(depth > MAX_JSON_DEPTH for depth in accumulate(1 if bracket in "[{" else -1 for bracket in brackets)):
        raise ProbeError(f"{source} is nested more than {MAX_JSON_DEPTH} levels deep, which is the limit.")
    position = counted = 0
    line = 1
    while (space := _SPACE.match(text, position)) and (position := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = _DECODER.raw_decode(text, position)
        except ValueError as error:
            where, reason = getattr(error, "lineno", line), getattr(error, "msg", error)
            raise ProbeError(f"{source}, line {where}: this is not valid JSON ({reason}).") from error
        yield line, value


def _record(source: str, place: str, value: object) -> Record:
    if not isinstance(value, dict):
        raise ProbeError(f'{source}, {place}: expected an object such as {{"text": ..., "label": ...}}.')
    return Record(place, {key.strip(): cell for key, cell in value.items()})


def _rows_of(document: object, source: str) -> list[Record] | None:
    """Return the rows of a whole-file document, or None if it is itself one row."""
    rows = _unwrap(document, source) if isinstance(document, dict) else document
    if not isinstance(rows, list):
        return None
    if rows and isinstance(rows[0], dict) and "paragraphs" in rows[0]:
        return list(_squad_records(rows, source))
    return [_record(source, f"item {number}", row) for number, row in enumerate(rows, start=1)]


def _unwrap(document: dict[str, Any], source: str) -> list[Any] | None:
    values = list(document.values())
    try:
        if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
            return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
        if any(map(is_known, document)) and all(isinstance(value, list) for value in values):
            return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    except (TypeError, ValueError) as error:
        raise ProbeError(f"{source}: its columns are not all of one length.") from error
    if values and all(isinstance(value, dict) for value in values):
        if any(map(is_known, document)):
            return [{name: column.get(key) for name, column in document.items()} for key in values[0]]
        if any(map(is_known, values[0])):
            return values
    if any(is_known(key) and isinstance(value, str) for key, value in document.items()):
        return None
    lists = [
        key for key, value in document.items() if isinstance(value, list) and all(isinstance(v, dict) for v in value)
    ]
    lists = [key for key in lists if document[key]] or lists[:1]
    if len(lists) > 1:
        raise ProbeError(f"{source} holds several lists of rows ({', '.join(lists)}). Save the one you want alone.")
    return list(document[lists[0]]) if lists else None


def _squad_records(articles: list[Any], source: str) -> Iterator[Record]:
    for number, article in enumerate(articles, start=1):
        try:
            for paragraph in article["paragraphs"]:
                for question in paragraph["qas"]:
                    cells = {"title": article.get("title", ""), "context": paragraph["context"], **question}
                    yield Record(f"article {number}", cells)
        except (KeyError, TypeError) as error:
            raise ProbeError(
                f"{source}, article {number}: a SQuAD article has 'paragraphs', each with a 'context' and a list "
                f"'qas' ({error!r})."
            ) from error
