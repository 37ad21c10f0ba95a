"""Opens a data file's bytes, and unpacks them if they are compressed."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from textattack_probe.datasets.table import MAX_BYTES_KEPT, MAX_FILE_BYTES, Item, too_large
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils.streams import Stream

BLOCK = 2**20
_COMPRESSIONS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_WORKBOOK_PART = "[Content_Types].xml"


@dataclass(frozen=True, slots=True)
class DataFile:
    """`suffix` and `size` are those of the unpacked file."""

    name: str
    suffix: str
    size: int
    open: Callable[[], IO[bytes]]

    def start(self) -> bytes:
        with self.open() as file:
            return file.read(8)

    def kept_if_small(self, make: Callable[[], Iterable[Item]]) -> Iterable[Item]:
        return Stream(make) if self.size > MAX_BYTES_KEPT else list(make())


def open_data_file(path: Path) -> DataFile:
    """The format is told by the content, because a file's ending is so often wrong."""
    found = _state(path)

    def unchanged() -> Path:
        if _state(path) != found:
            raise ProbeError(f"{path} changed while it was being read. Run the command again.")
        return path

    plain = DataFile(str(path), path.suffix.lower(), found[0], lambda: unchanged().open("rb"))
    if plain.size > MAX_FILE_BYTES:
        raise too_large(str(path))
    for signature, unpack in _COMPRESSIONS.items():
        if re.match(signature, plain.start()):
            return _unpacked(path, path.stem, lambda: unpack(unchanged()))  # noqa: B023
    if plain.start().startswith(b"PK\x03\x04") and (member := _only_member(path)):
        return _unpacked(path, member, lambda: _open_member(unchanged(), member))
    return plain


def _state(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _only_member(path: Path) -> str | None:
    """Return the name of the one file in an archive, or None for a workbook, which is a zip file too."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    except zipfile.BadZipFile as error:
        raise ProbeError(f"{path} is not an Excel workbook or a zip file that can be read: {error}") from error
    if _WORKBOOK_PART in names:
        return None
    names = [name for name in names if not name.startswith("__MACOSX/") and not PurePath(name).name.startswith(".")]
    if len(names) != 1:
        raise ProbeError(f"{path} holds {len(names)} files ({', '.join(names[:8])}). Unpack it and give one of them.")
    return names[0]


def _open_member(path: Path, member: str) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(member)


def _unpacked(path: Path, inner_name: str, open_inner: Callable[[], IO[bytes]]) -> DataFile:
    size = 0
    try:
        with open_inner() as file:
            while size <= MAX_FILE_BYTES and (block := file.read(BLOCK)):
                size += len(block)
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise ProbeError(f"{path} cannot be unpacked: {first_line(error)}") from error
    if size > MAX_FILE_BYTES:
        raise too_large(str(path))
    return DataFile(str(path), PurePath(inner_name).suffix.lower(), size, open_inner)
