"""What `language='fr'` stands for. Each language is one file in runtime/language; docs/languages.md lists the keys."""

from dataclasses import dataclass
from functools import cache

from textattack_probe.errors import ProbeError
from textattack_probe.runtime.language.spelling import CODES, Spelling, plain
from textattack_probe.utils.validation import check_choice

__all__ = ["CODES", "ENGLISH", "GERMAN", "Language", "get_language", "plain", "word_set"]


@dataclass(frozen=True, kw_only=True)
class Language(Spelling):
    """The alphabet, keyboard, word lists and default models of one language."""

    name: str
    padding: tuple[str, ...]
    keyboard: str = "qwerty"
    negating_prefixes: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    elides: bool = False
    tagger_model: str | None = None
    masked_lm: str | None = None
    sentence_encoder: str | None = None
    entailment_model: str | None = None

    def helper(self, model: str | None, kind: str) -> str:
        """One of this language's default models, which it must have."""
        if model is None:
            raise ProbeError(f"There is no default {kind} for {self.name}. Name one, or use an attack that needs none.")
        return model


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def get_language(code: str) -> Language:
    check_choice("language", code, CODES)
    return _load(code)


@cache
def _load(code: str) -> Language:
    return Language.read(code)


ENGLISH, GERMAN = get_language("en"), get_language("de")
