"""Profanity and slurs, from the word lists of glin-profanity and, for English, better-profanity too."""

from functools import cache, lru_cache
from importlib.resources import files

import regex
from glin_profanity.data.dictionary import DictionaryLoader

from textattack_probe.language.morphology import all_lemmas, is_real_word
from textattack_probe.language.profiles import word_set

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_LISTS = {
    "ar": "arabic", "cs": "czech", "da": "danish", "de": "german", "en": "english", "es": "spanish", "fa": "persian",
    "fi": "finnish", "fr": "french", "hi": "hindi", "hu": "hungarian", "it": "italian", "ja": "japanese",
    "ko": "korean", "nb": "norwegian", "nl": "dutch", "pl": "polish", "pt": "portuguese", "ru": "russian",
    "sv": "swedish", "tr": "turkish", "zh": "chinese",
}  # fmt: skip
# The lists were made to moderate chat, and hold ordinary words too. An attack that lacked these would be weaker.
_ORDINARY = word_set(
    "domination drunk dummy enlargement erect escort facial fat flange god hardcore hemp hiv kill len maxi murder "
    "opium oral orally organ pawn penetrate penetration pot revue rum seaman seamen slave sleazy slope snatch sniper "
    "steamy strip stroke stupid thrust trashy ugly vodka vulgar wad wang weed whiz woody"
)


@cache
def _listed(language: str) -> frozenset[str]:
    words = DictionaryLoader().get_words(_LISTS[language]) if language in _LISTS else []
    if language == "en":
        more = files("better_profanity").joinpath("profanity_wordlist.txt").read_text(encoding="utf-8")
        words = [*words, *more.splitlines()]
    return frozenset(word.lower() for word in words) - _ORDINARY


@lru_cache(maxsize=65536)
def _is_listed(word: str, language: str) -> bool:
    forms = all_lemmas(word) if language == "en" else {word}
    return not _listed(language).isdisjoint(forms)


@lru_cache(maxsize=64)
def profanity_in(text: str, language: str) -> tuple[str, ...]:
    return tuple(word for word in _WORD.findall(text.lower()) if _is_listed(word, language))


def adds_profanity(old: str, new: str, language: str) -> bool:
    """Whether `new` has a listed word that `old` lacks. To misspell one that was there adds none."""
    if not (after := profanity_in(new, language)):
        return False
    before = profanity_in(old, language)
    added = [word for word in after if word not in before]
    return bool(added) and (len(after) > len(before) or any(is_real_word(word, language) for word in added))
