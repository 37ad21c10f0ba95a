"""Turns a file's bytes into lines of text."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

import charset_normalizer

from textattack_probe.datasets.files import BLOCK, DataFile
from textattack_probe.errors import ProbeError
from textattack_probe.utils.notices import notice

# Any other encoding has to be named, because guesses between code pages misread.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# The library's own limit of 0.2 declines ordinary Windows-1252 files with many numbers.
_MOST_MESS = 0.3
_SAMPLE_BYTES = 2 * BLOCK
_REMEDY = "Save it as UTF-8, or name its encoding with encoding= or --encoding."


@dataclass(frozen=True, slots=True)
class TextFile:
    """A file whose encoding is known."""

    file: DataFile
    encoding: str

    def lines(self) -> Iterator[str]:
        """Yield each line with its own line end."""
        number = 0
        with io.TextIOWrapper(self.file.open(), self.encoding, newline="") as lines:
            try:
                for number, line in enumerate(lines, start=1):
                    if "\0" in line:
                        raise ProbeError(f"{self.file.name} is not a text file: it holds zero bytes. {_REMEDY}")
                    yield (line.lstrip("\ufeff") if number == 1 else line).removesuffix("\x1a")
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    number += error.object.count(b"\n", 0, error.start)
                where = f"{self.file.name}, line {number + 1}"
                raise ProbeError(f"{where}: the text is not valid {self.encoding}. {_REMEDY}") from error

    def start(self, characters: int) -> str:
        """Return the file's first characters. What is wrong with them is refused by `lines`."""
        with self.file.open() as content:
            text = content.read(4 * characters).decode(self.encoding, errors="replace")
        return text.lstrip("\ufeff")[:characters]


def as_text(file: DataFile, encoding: str | None) -> TextFile:
    """Open a file in the encoding that the user named, or else in the one that its start shows."""
    encoding = encoding or _encoding_of(file)
    try:
        "".encode(encoding)
    except LookupError as error:
        raise ProbeError(f"Unknown encoding {encoding!r}. Examples: utf-8, cp1251, shift_jis.") from error
    return TextFile(file, encoding)


def _encoding_of(file: DataFile) -> str:
    with file.open() as content:
        start = bytearray(content.read(_SAMPLE_BYTES))
        while not start[-2:].isascii() and len(start) < 2 * _SAMPLE_BYTES and (more := content.read(4)):
            start += more  # The sample must end with a whole character.
    # The library would rank untidy text, such as text messages, higher as Windows-1252. No Unicode is too untidy.
    matches = charset_normalizer.from_bytes(start, cp_isolation=_ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda one: one.encoding == "cp1252", default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos >= _MOST_MESS):
        raise ProbeError(f"{file.name} is not UTF-8, UTF-16 with a byte-order mark, or Windows-1252. {_REMEDY}")
    if match.encoding == "cp1252":
        notice(f"{file.name} is not UTF-8 and was read as Windows-1252. If that is wrong: {_REMEDY}")
    return match.encoding.replace("_", "-")
