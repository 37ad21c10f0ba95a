"""The parts of a text that must stay as they are, and how to write one word in the place of another."""

import unicodedata

import regex

from ..casing import match_case
from ..language.spelling import plain
from ..markup import markup_spans

_ENDINGS = "com|org|net|edu|gov|io|de|uk|info|biz|mobi|tv|eu|fr|es|nl|pl|ru"
# Narrower than what a threat protects, since `b@d` and `i.d.io.t` are disguises. A leading @ is judged with its word.
# Each try is bounded, or a long run such as `a-a-a-` would be scanned once for each of its letters.
_ADDRESS_OR_ESCAPE = regex.compile(
    r"(?i)(?<!\w)(?:(?:\w{1,20}+://|www\.)\S+|[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.\w[\w-]+)+|#\w+"
    rf"|(?:[\w-]{{1,63}}+\.){{0,4}}[\w-]{{2,63}}+\.(?:(?:{_ENDINGS})(?!\.?\w)|\p{{L}}{{2,20}}+/)\S*)"
    r"|\\u[\da-f]{4}|(?:\\x|%(?=\d|.\d))[\da-f]{2}"
)
_MAY_HOLD_ONE = regex.compile(r"[@#<&\[{\\%/]|\.\w")
# What stands before and after a word in a program, a path, an entity or an escape.
_CODE_BEFORE = regex.compile(r"(?<=[\\&%=/]|--\b(?<!\w--)|\w[^\w\s'’\0-])")
_CODE_AFTER = regex.compile(r"[(=]|[^\w\s'’\0-]\w")
LETTERS = r"\p{L}[\p{L}\p{M}]*+"
LONGEST_WORD = 40
MOST_PIECES = 20  # that are put together as one word
WORDS_KEPT = 20_000  # by each cache
CAMEL_CASE = regex.compile(r"\p{Lu}?\p{Ll}+(?:\p{Lu}\p{Ll}{2,})+")
_ENDS_A_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:…\n])[\s\p{P}]*$")


def key_of(word: str) -> str:
    """Return the spelling by which a word is looked up. Composing a long run of accents would take quadratic time."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", plain(word)) if len(word) <= 5 * LONGEST_WORD else word


def blanked(text: str) -> str:
    """Return the text with null characters in the place of its addresses, markup and escapes."""
    if not _MAY_HOLD_ONE.search(text):
        return text
    characters = list(text)
    for start, end in (*markup_spans.__wrapped__(text), *(found.span() for found in _ADDRESS_OR_ESCAPE.finditer(text))):
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)


def is_in_code(text: str, start: int, end: int) -> bool:
    """Whether a word is tied to a sign, as in `np.nanmean`, `key=valeu` and `\\frac`."""
    return bool(_CODE_BEFORE.match(text, start) or _CODE_AFTER.match(text, end))


def looks_like_a_name(text: str, start: int, written: str) -> bool:
    """Whether it has a capital that no start of a sentence explains."""
    return written[0].isupper() and not _ENDS_A_SENTENCE.match(text, max(start - 20, 0), start)


def spelt(key: str, written: str) -> str:
    """A key in the case and with the apostrophe of the word that it replaces."""
    if key == key_of(written):
        return written
    letters = "".join(filter(str.isalpha, written))
    # A typo or a disguise can put one small letter among capitals.
    most_small = 1 if len(letters) > 3 else 0
    if len(letters) > 2 and sum(map(str.islower, letters)) <= most_small and letters != letters.swapcase():
        letters = letters.upper()
    elif letters[:1].islower() and letters[1:].istitle():
        letters = letters[1:]
    return match_case(key.replace("'", "’") if "’" in written else key, letters)
