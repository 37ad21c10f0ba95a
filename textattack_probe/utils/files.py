"""Writing a file so that it is whole or not there."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from textattack_probe.errors import ProbeError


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
