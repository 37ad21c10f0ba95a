"""Reads and writes the JSON files that have a format version. docs/formats.md describes them."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils.files import replacing

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Stored = TypeVar("Stored")
Fields = dict[str, Any]
FORMAT = 5
# What parsing and converting raise on a damaged file.
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, msgspec.ValidationError)


def read_record(path: Path, kind: type[Stored], migrate: Callable[[Fields], Fields] | None = None) -> Stored:
    """Return a file as today's record. `migrate` is given the fields of any older format."""
    try:
        fields = json.loads(path.read_bytes())
        found = msgspec.convert(fields["format_version"], int)
        if 1 <= found <= FORMAT:
            return msgspec.convert(migrate(fields) if migrate and found < FORMAT else fields, kind)
    except DAMAGE as error:
        raise ProbeError(f"{path} is damaged: {first_line(error)}") from error
    raise ProbeError(
        f"{path.parent} has format version {found}, and this release reads up to {FORMAT}. Upgrade textattack-probe."
    )


def write_record(path: Path, record: "DataclassInstance | Fields", indent: int | None = 1) -> None:
    fields = record if isinstance(record, dict) else asdict(record)
    with replacing(path) as file:
        json.dump({"format_version": FORMAT, **fields}, file, indent=indent, allow_nan=False, default=str)
