"""Writing a file so that it is whole or not there, and reading one that has a format version."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from textattack_probe.errors import ProbeError, first_line


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A UTF-8 file that takes the place of `path` once it is complete."""
    target = Path(path)
    if target.is_dir():
        raise ProbeError(f"{target} is a folder. Give the name of a file to write.")
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        opened = partial.open("w", encoding="utf-8", newline="")
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        raise ProbeError(f"Cannot write {target}: {error.strerror}. Name another place with --out.") from error
    try:
        with opened as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    try:
        fields: dict[str, Any] = json.loads(path.read_bytes())
        found = fields["format_version"]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise ProbeError(f"{path} is damaged: {first_line(error)}") from error
    if not isinstance(found, int):
        raise ProbeError(f"{path} is damaged: its format_version, {found!r}, is not a number.")
    if not 1 <= found <= newest:
        raise ProbeError(
            f"{path.parent} has format version {found}, and this release reads up to {newest}. "
            "Upgrade textattack-probe."
        )
    return fields
