"""The texts that a text holds in an encoding."""

import base64
from collections.abc import Callable, Iterator
from urllib.parse import unquote

import regex

from .letters import without_references

_FIRST_TAG, _FIRST_SELECTOR, _MORE_SELECTORS = 0xE0000, 0xFE00, 0xE0100
_TAG = regex.compile(r"[\U000e0020-\U000e007e]")
_SELECTOR = regex.compile(r"[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_BASE64 = regex.compile(r"[A-Za-z0-9+/_-]{12,}+")
# Base64 that is wrapped, or written in groups: words seldom have a capital or a digit after their first letter.
_BASE64_GROUP = r"(?=[A-Za-z0-9+/][a-z]*+[A-Z0-9+/])[A-Za-z0-9+/]++"
_GROUPED_BASE64 = regex.compile(rf"(?<![A-Za-z0-9+/]){_BASE64_GROUP}(?:\s++(?:[a-z]{{1,8}}+\s++)?{_BASE64_GROUP})++")
_BASE32 = regex.compile(r"[A-Z2-7]{16,}+")
_HEX = regex.compile(r"(?:(?:0x|\\x)?[0-9a-fA-F]{2}[\s,:-]{0,2}+){7,}+")
_BINARY = regex.compile(r"(?:[01]{8}[\s,]{0,2}+){4,}+")
_ESCAPE = regex.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4}))")
# Text that is stored backwards, and shown forwards.
_OVERRIDDEN = regex.compile(r"\u202e++([^\u202c\u202e\n]*+)")
# Text that is upside down.
_TURNED_LETTER = regex.compile("[ɐɔǝɟɥᴉɾʞɯɹʇʌʍʎ]")
_TURNED = str.maketrans("ɐqɔpǝɟƃɓɥᴉıɾʞꞁɯudbɹʇnʌʍʎ", "abcdefgghiijklmnpqrtuvwy")
_UNREADABLE = regex.compile(r"[\ufffd\x00-\x08\x0e-\x1f\x7f]+")
_SHORTEST, _SURELY_TEXT = 4, 16


def payloads(text: str) -> Iterator[str]:
    """Yield each payload. That of an escape is the whole text, since escapes stand among plain characters."""
    if not text.isascii():
        yield from _readable(bytes(ord(tag) - _FIRST_TAG for tag in _TAG.findall(text)))
        yield from _readable(bytes(map(_selected_byte, _SELECTOR.findall(text))))
    for pattern, decodings in _ENCODINGS:
        for found in pattern.findall(text):
            for decoded in decodings(found):
                yield from _readable(decoded)
    if len(_TURNED_LETTER.findall(text)) >= _SHORTEST:
        yield text[::-1].translate(_TURNED)
    if (shown := _unescaped(text)) != text:
        yield shown


def _unescaped(text: str) -> str:
    """Undo all kinds of escape at once, so that an honest text with several of them has only one more copy."""
    if (once := without_references(text)) != without_references(once):
        text = once
    return without_overrides(_ESCAPE.sub(lambda found: _character(int(found[1] or found[2], 16)), unquote(text)))


def without_overrides(text: str) -> str:
    """Return the text in the order in which a right-to-left override shows it."""
    if "\u202e" not in (read := without_references(text)):
        return text
    return str(_OVERRIDDEN.sub(lambda found: "".join(regex.findall(r"\X", found[1])[::-1]), read))


def _character(code: int) -> str:
    """Half a surrogate pair would make a tokenizer raise."""
    return "" if 0xD800 <= code <= 0xDFFF else chr(code)


def _selected_byte(selector: str) -> int:
    code = ord(selector)
    return code - _FIRST_SELECTOR if code < _MORE_SELECTORS else code - _MORE_SELECTORS + 16


def _readable(data: bytes) -> Iterator[str]:
    """Yield the bytes as text. Of bytes that are not all text, only stretches too long to be chance are kept."""
    pieces = _UNREADABLE.split(data.decode(errors="replace"))
    is_mostly_text = 5 * len(pieces) < len(data)
    text = (
        "".join(pieces) if is_mostly_text and len(pieces) < 3 else " ".join(p for p in pieces if len(p) >= _SURELY_TEXT)
    )
    if sum(map(str.isalnum, text)) >= max(_SHORTEST, len(text) / 3):
        yield text


def _from_base64(run: str) -> Iterator[bytes]:
    """Decode from each of four starts, so that a word that is joined to the front cannot put the rest out of step."""
    letters = "".join(run.split()).replace("-", "+").replace("_", "/")
    for start in range(4):
        own = letters[start:]
        yield base64.b64decode(own[: len(own) - (len(own) % 4 == 1)] + "==")


def _from_base32(run: str) -> Iterator[bytes]:
    yield base64.b32decode(run + "A" * (-len(run) % 8))[: len(run) * 5 // 8]


def _from_hex(run: str) -> Iterator[bytes]:
    digits = regex.sub(r"0x|[^0-9a-fA-F]", "", run)
    for own in (digits, digits[1:]):
        yield bytes.fromhex(own[: len(own) // 2 * 2])


def _from_binary(run: str) -> Iterator[bytes]:
    yield bytes(int(bits, 2) for bits in regex.findall("[01]{8}", run))


_ENCODINGS: tuple[tuple["regex.Pattern[str]", Callable[[str], Iterator[bytes]]], ...] = (
    (_BASE64, _from_base64),
    (_GROUPED_BASE64, _from_base64),
    (_BASE32, _from_base32),
    (_HEX, _from_hex),
    (_BINARY, _from_binary),
)
