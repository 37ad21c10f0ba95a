"""A text's words, without those that must stay as they are, and how to write another word in the place of one."""

from dataclasses import dataclass

import regex

from textattack_probe.defenses.spelling.vocabulary import key_of
from textattack_probe.text.casing import match_case

_ENDINGS = "com|org|net|edu|gov|io|de|uk|info|biz|mobi|tv|eu|fr|es|nl|pl|ru"
# Narrower than what a threat protects, since `b@d` and `i.d.io.t` are disguises. A leading @ is judged with its word.
ADDRESS = (
    r"(?i:(?:\w+://|www\.)\S+|[\w.+-]{1,64}@[\w-]+(?:\.\w[\w-]+)+|#\w+"
    rf"|(?:[\w-]+\.){{0,4}}[\w-]{{2,63}}\.(?:(?:{_ENDINGS})(?!\.?\w)|\p{{L}}{{2,}}/)\S*)"
)
LONGEST_WORD = 40
CAMEL_CASE = regex.compile(r"\p{Lu}?\p{Ll}+(?:\p{Lu}\p{Ll}{2,})+")
_ENDS_A_SENTENCE = regex.compile(r"(?r)(?:^|[.!?:…\n])[\s\p{P}]*$")


@dataclass(frozen=True, slots=True)
class Word:
    start: int
    end: int
    written: str
    key: str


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
