"""Finds a source's rows: in a file of any supported format, among the bundled samples, on the hub or in memory."""

import json
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack.shared import logger

from textattack_probe.datasets.decoding import decode
from textattack_probe.datasets.grids import read_delimited, read_workbook
from textattack_probe.datasets.json_files import read_json
from textattack_probe.datasets.lines import read_lines
from textattack_probe.datasets.memory import is_instance, read_rows
from textattack_probe.datasets.table import MAX_FILE_BYTES, Record, Table, table_of
from textattack_probe.errors import ProbeError, first_line

SAMPLES = {
    "sample-reviews": Path(__file__).with_name("samples") / "reviews.csv",
    "sample-questions": Path(__file__).with_name("samples") / "questions.json",
}
_JSON = (".json", ".jsonl", ".ndjson")
_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".parquet", ".gz", ".zip", *_JSON)
_FORMATS = "CSV, TSV, xlsx, JSON, JSON Lines or Parquet"
_HUB_NAME = re.compile(r"(\w[\w.-]*(?:/[\w.-]+)?)(?::([\w.-]+))?")


@dataclass(frozen=True, slots=True)
class SourceOptions:
    """How to read a source."""

    wanted: Collection[str]  # the columns that the user named
    encoding: str | None = None
    sheet: str | None = None
    split: str | None = None
    texts_alone: bool = False  # whether a file may be nothing but one text a line


def read_table(data: Any, options: SourceOptions) -> Table:
    if isinstance(data, str | os.PathLike):
        return _read_named(os.fspath(data), options)
    source = f"the {type(data).__name__}"
    _warn_if_given(source, "sheet", options.sheet)
    if is_instance(data, "datasets", "Dataset") or is_instance(data, "datasets", "DatasetDict"):
        return _read_split(source, data, options.split)
    _warn_if_given(source, "split", options.split)
    return read_rows(data)


def _read_named(name: str, options: SourceOptions) -> Table:
    sheet, split = options.sheet, options.split
    path = Path(name).expanduser()
    if name in SAMPLES and not path.exists():
        path = SAMPLES[name]
    try:
        if path.is_file():
            _warn_if_given(name, "split", split)
            return _read_file(path, options)
        if path.is_dir():
            return _read_hub(name, str(path), None, sheet, split)
    except OSError as error:
        raise ProbeError(f"Cannot read {name}: {error.strerror or error}.") from error
    hub_name = _HUB_NAME.fullmatch(name)
    if not hub_name or path.suffix.lower() in _FILE_ENDINGS:
        raise ProbeError(f"There is no file {name}.")
    return _read_hub(name, hub_name[1], hub_name[2], sheet, split)


def _warn_if_given(source: object, part: str, chosen: str | None) -> None:
    """Whoever names a test split must not be left thinking that the training rows were kept out."""
    if chosen is not None:
        logger.warning(f"{source} has no {part}s, so the {part} {chosen!r} is ignored and leaves no row out.")


def _read_file(path: Path, options: SourceOptions) -> Table:
    wanted, sheet = options.wanted, options.sheet
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ProbeError(f"{path} is larger than {MAX_FILE_BYTES // 2**20:,} MiB, which is the limit. Take a sample.")
    data = path.read_bytes()
    # By content, because a file's ending is so often wrong.
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(path, wanted, sheet)
    _warn_if_given(path, "sheet", sheet)
    if data.startswith(b"PAR1"):
        return _read_parquet(path)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise ProbeError(f"{path} is compressed, encrypted or in Excel's old format. Save it as {_FORMATS}.")
    text = decode(data, str(path), options.encoding)
    if path.suffix.lower() in _JSON or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return read_json(text, str(path))
    if options.texts_alone and (lines := read_lines(text, path, wanted)):
        return lines
    return read_delimited(text, str(path), wanted)


def _read_parquet(path: Path) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(path)
    except pyarrow.ArrowException as error:
        raise ProbeError(f"{path} is not a Parquet file that can be read: {first_line(error)}") from error
    # The `datasets` library keeps the names of numbered classes here.
    features = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    names = {column: kind["names"] for column, kind in features.items() if isinstance(kind, dict) and "names" in kind}
    return table_of(str(path), (Record(f"row {n}", row) for n, row in enumerate(table.to_pylist(), start=1)), names)


def _read_hub(source: str, name: str, subset: str | None, sheet: str | None, split: str | None) -> Table:
    import datasets

    _warn_if_given(source, "sheet", sheet)
    try:
        saved = any(Path(name, marker).exists() for marker in ("dataset_dict.json", "state.json"))
        splits = datasets.load_from_disk(name) if saved else datasets.load_dataset(name, subset)
    except Exception as error:  # Network, permission and builder errors share no base class.
        raise ProbeError(
            f"{source} is not a data file, and could not be loaded as a hub data set: {first_line(error)}"
        ) from error
    return _read_split(source, splits, split)


def _read_split(source: str, splits: Any, split: str | None) -> Table:
    import datasets

    if not isinstance(splits, dict):
        _warn_if_given(source, "split", split)
        splits = {split or "train": splits}
    # Test splits often hide their labels, and a model has seen the training split.
    chosen = split or next((name for name in ("validation", "test") if name in splits), None)
    if chosen is None and len(splits) == 1:
        chosen = next(iter(splits))
    if chosen not in splits:
        raise ProbeError(f"{source} has the splits {', '.join(splits)}. Name one with split= or --split.")
    rows = splits[chosen]
    names = {column: kind.names for column, kind in rows.features.items() if isinstance(kind, datasets.ClassLabel)}
    return table_of(source, (Record(f"row {n}", row) for n, row in enumerate(rows, start=1)), names)
