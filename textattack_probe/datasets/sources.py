"""Finds a source's rows: in a file of any supported format, among the bundled samples, on the hub or in memory."""

import csv
import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from textattack_probe.datasets.decoding import TextFile, as_text
from textattack_probe.datasets.delimited import read_delimited
from textattack_probe.datasets.fasttext import holds_fasttext, read_fasttext
from textattack_probe.datasets.files import open_data_file
from textattack_probe.datasets.hub import open_splits, read_split
from textattack_probe.datasets.json_files import read_json
from textattack_probe.datasets.lines import read_lines
from textattack_probe.datasets.memory import is_instance, read_memory
from textattack_probe.datasets.table import MAX_FILE_BYTES, Table
from textattack_probe.errors import ProbeError
from textattack_probe.tasks import TASKS
from textattack_probe.utils.notices import notice

SAMPLES = {task.sample_data: task for task in TASKS.values()}
_JSON = (".json", ".jsonl", ".ndjson")
_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".gz", ".bz2", ".xz", ".zip", *_JSON)
_FORMATS = "CSV, TSV, xlsx, JSON, JSON Lines or Parquet"
_HUB_NAME = re.compile(r"(\w[\w.-]*(?:/[\w.-]+)?)(?::([\w.-]+))?")


@dataclass(frozen=True, slots=True)
class SourceOptions:
    """The options that say how to read a source."""

    wanted: Collection[str]  # the columns that the user named
    encoding: str | None = None
    sheet: str | None = None
    split: str | None = None
    header: bool | None = None
    texts_alone: bool = False  # whether a file may be nothing but one text a line
    formats: Sequence[Callable[[TextFile], Table | None]] = ()  # the tasks' own


def read_table(data: object, options: SourceOptions) -> Table:
    if isinstance(data, str | os.PathLike):
        return _read_named(os.fspath(data), options)
    source = f"the {type(data).__name__}"
    if is_instance(data, "datasets", "Dataset") or is_instance(data, "datasets", "DatasetDict"):
        return _read_splits(source, data, options)
    _warn_if_given(source, "sheet", options.sheet)
    _warn_if_given(source, "split", options.split)
    return read_memory(data)


def _read_named(name: str, options: SourceOptions) -> Table:
    path = Path(name).expanduser()
    if name in SAMPLES and not path.exists():
        path = SAMPLES[name].sample_file
    try:
        if path.is_file():
            _warn_if_given(name, "split", options.split)
            return _read_file(path, options)
        if path.is_dir():
            return _read_splits(name, open_splits(name, str(path), None), options)
    except OSError as error:
        raise ProbeError(f"Cannot read {name}: {error.strerror or error}.") from error
    hub_name = _HUB_NAME.fullmatch(name)
    if not hub_name or path.suffix.lower() in _FILE_ENDINGS:
        raise ProbeError(f"There is no file {name}.")
    return _read_splits(name, open_splits(name, hub_name[1], hub_name[2]), options)


def _warn_if_given(source: object, part: str, chosen: str | None) -> None:
    """Whoever names a test split must not be left thinking that the training rows were kept out."""
    if chosen is not None:
        notice(f"{source} has no {part}s, so the {part} {chosen!r} is ignored and leaves no row out.")


def _read_file(path: Path, options: SourceOptions) -> Table:
    file = open_data_file(path)
    start = file.start()
    if start.startswith(b"PK\x03\x04"):
        from textattack_probe.datasets.workbooks import read_workbook

        return read_workbook(file, options.wanted, options.sheet, options.header)
    _warn_if_given(path, "sheet", options.sheet)
    if start.startswith(b"PAR1"):
        from textattack_probe.datasets.parquet import read_parquet

        return read_parquet(file)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ProbeError(f"{path} is encrypted or in Excel's old format. Save it as {_FORMATS}.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))  # We apply our own limit, with a row number.
    text = as_text(file, options.encoding)
    if file.suffix in _JSON or re.match(r'\s*(\[\s*)?\{\s*"', text.start(10_000)):
        return read_json(text)
    if table := next(filter(None, (read(text) for read in options.formats)), None):
        return table
    if not options.header and holds_fasttext(text, options.wanted):
        return read_fasttext(text)
    if options.texts_alone and (lines := read_lines(text, options.wanted, options.header)):
        return lines
    return read_delimited(text, options.wanted, options.header)


def _read_splits(source: str, splits: object, options: SourceOptions) -> Table:
    _warn_if_given(source, "sheet", options.sheet)
    if not isinstance(splits, dict):
        _warn_if_given(source, "split", options.split)
        splits = {options.split or "train": splits}
    return read_split(source, splits, options.split)
