"""Reads Parquet."""

import json
from collections.abc import Iterator
from dataclasses import replace

import pyarrow
import pyarrow.parquet

from textattack_probe.datasets.files import BLOCK, DataFile
from textattack_probe.datasets.hub import class_names_in
from textattack_probe.datasets.table import MAX_FILE_BYTES, Table, numbered, table_of, too_large
from textattack_probe.errors import ProbeError, first_line

_ROWS_A_BATCH = 128


def read_parquet(file: DataFile) -> Table:
    def rows() -> Iterator[dict[str, object]]:
        return (row for batch in _batches(file) for row in batch.to_pylist())

    try:
        with file.open() as content:
            metadata = pyarrow.parquet.read_metadata(content)
        unpacked = replace(file, size=_unpacked_size(file, metadata))
        # The `datasets` library keeps the names of numbered classes here.
        info = json.loads((metadata.metadata or {}).get(b"huggingface", "{}")).get("info", {})
        class_names = class_names_in(info.get("features", {}))
        return table_of(file.name, unpacked.kept_if_small(lambda: numbered(rows())), class_names)
    except (pyarrow.ArrowException, OSError) as error:
        raise ProbeError(f"{file.name} is not a Parquet file that can be read: {first_line(error)}") from error


def _batches(file: DataFile) -> Iterator[pyarrow.RecordBatch]:
    with file.open() as content:
        parquet = pyarrow.parquet.ParquetFile(content, buffer_size=BLOCK, pre_buffer=False)
        yield from parquet.iter_batches(_ROWS_A_BATCH, use_threads=False)


def _unpacked_size(file: DataFile, metadata: pyarrow.parquet.FileMetaData) -> int:
    """The file's own figure counts a repeated value once, so the rows are measured too."""
    stated = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    if max(stated, 8 * metadata.num_rows * metadata.num_columns) > MAX_FILE_BYTES:
        raise too_large(file.name)
    size = 0
    for batch in _batches(file):
        if (size := size + batch.nbytes) > MAX_FILE_BYTES:
            raise too_large(file.name)
    return size
