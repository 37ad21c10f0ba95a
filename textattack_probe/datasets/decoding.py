"""Bytes to text."""

import codecs
import re

from textattack.shared import logger

from textattack_probe.errors import ProbeError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_REMEDY = "Save it as UTF-8, or name its encoding with encoding= or --encoding."
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
# What Western text read as Windows-1252 does not have: three accented letters in a row, or a symbol inside a word.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f\W]{3}|[a-z][ƒ†‡ˆ‰˜¡-¬¯-³¶¸-¿ŠŒŽŸÀ-Þ][a-z]|[\u02c6-\u02dc]")


def decode(data: bytes, source: str, encoding: str | None) -> str:
    """UTF-8, UTF-16, UTF-32 and Windows-1252 are recognised. Any other encoding has to be named: guesses misread."""
    chosen = encoding or next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked(data)
    try:
        text = data.decode(chosen)
    except LookupError as error:
        raise ProbeError(f"Unknown encoding {encoding!r}. Examples: utf-8, cp1251, shift_jis.") from error
    except UnicodeError as error:
        text = _western(data) if chosen == "utf-8" and not encoding else ""
        if not text:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise ProbeError(f"{source}, line {line}: the text is not valid {chosen}. {_REMEDY}") from error
        logger.warning(f"{source} is not UTF-8 and was read as Windows-1252. If that is wrong: {_REMEDY}")
    if "\0" in text:
        raise ProbeError(f"{source} is not a text file: it holds zero bytes. {_REMEDY}")
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _unmarked(data: bytes) -> str:
    start = data[:2000]
    if start[1::2].count(0) > len(start) / 8:
        return "utf-16-le"
    return "utf-16-be" if start[0::2].count(0) > len(start) / 8 else "utf-8"


def _western(data: bytes) -> str:
    """The text as Windows-1252, or nothing if it looks like another code page or like damaged UTF-8."""
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError:
        return ""
    foreign = sum(not character.isascii() for character in text)
    suspect = len(_UTF8_CHARACTER.findall(data)) + len(_NOT_WESTERN.findall(text))
    return "" if suspect > foreign / 50 else text
