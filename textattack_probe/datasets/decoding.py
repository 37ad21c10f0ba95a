"""Bytes to lines of text."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass

import charset_normalizer

from textattack_probe.datasets.files import BLOCK, DataFile
from textattack_probe.errors import ProbeError
from textattack_probe.utils.notices import notice

_OTHER_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# The library's default of 0.2 declines ordinary files with many numbers.
_MOST_MESS = 0.3
_REMEDY = "Save it as UTF-8, or name its encoding with encoding= or --encoding."


@dataclass(frozen=True, slots=True)
class TextFile:
    file: DataFile
    encoding: str

    def lines(self) -> Iterator[str]:
        """Each with its own line end."""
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
        """At most so many."""
        lines = []
        for line in self.lines():
            lines.append(line[:characters])
            if (characters := characters - len(line)) <= 0:
                break
        return "".join(lines)


def as_text(file: DataFile, encoding: str | None) -> TextFile:
    """Unicode and Windows-1252 are recognised. Any other encoding has to be named: guesses misread."""
    if not encoding and (sample := _first_block_that_is_not_utf8(file)):
        match = charset_normalizer.from_bytes(sample, cp_isolation=_OTHER_ENCODINGS, threshold=_MOST_MESS).best()
        if (encoding := match.encoding if match else None) == "cp1252":
            notice(f"{file.name} is not UTF-8 and was read as Windows-1252. If that is wrong: {_REMEDY}")
    try:
        "".encode(encoding or "utf-8")
    except LookupError as error:
        raise ProbeError(f"Unknown encoding {encoding!r}. Examples: utf-8, cp1251, shift_jis.") from error
    return TextFile(file, encoding or "utf-8")


def _first_block_that_is_not_utf8(file: DataFile) -> bytes | None:
    """The library is not shown valid UTF-8, since it can prefer Windows-1252 for text as untidy as text messages."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with file.open() as content:
        while block := content.read(BLOCK):
            while not block[-2:].isascii() and len(block) < 2 * BLOCK and (more := content.read(4)):
                block += more  # So that it ends with a whole character.
            text = decoder.decode(block, final=len(block) < BLOCK)
            if "\0" in text or text.count("\ufffd") > block.count("\ufffd".encode()):
                return block
    return None
