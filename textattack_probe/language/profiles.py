"""What `language='fr'` stands for. Each language is one file in data/languages; docs/languages.md lists the keys."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property

from wordfreq import top_n_list

from textattack_probe.errors import ProbeError
from textattack_probe.language.files import DATA, read_data
from textattack_probe.language.scripts import script_of
from textattack_probe.utils.validation import check_choice

CODES = tuple(sorted(file.name.removesuffix(".toml") for file in DATA.joinpath("languages").iterdir()))
_COMMONEST = 80
_SETS = ("negations", "number_words", "listed_stop_words")
_TUPLES = ("negating_prefixes", "negation_starts", "sounds_alike", "endings")


@dataclass(frozen=True)
class Language:
    """The alphabet, keyboard, word lists and default models of one language."""

    code: str
    name: str
    alphabet: str
    negations: frozenset[str]
    number_words: frozenset[str]
    padding: tuple[str, ...]
    keyboard: str = "qwerty"
    listed_stop_words: frozenset[str] = frozenset()
    negating_prefixes: tuple[str, ...] = ()
    negation_starts: tuple[str, ...] = ()
    vowels: str = ""
    sounds_alike: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    elides: bool = False
    # wordfreq lists common misspellings too; few of them reach this frequency.
    real_word_zipf: float = 2.5
    tagger_model: str | None = None
    masked_lm: str | None = None
    sentence_encoder: str | None = None
    entailment_model: str | None = None

    @cached_property
    def stop_words(self) -> frozenset[str]:
        return self.listed_stop_words or frozenset(top_n_list(self.code, _COMMONEST))

    @cached_property
    def script(self) -> str:
        return str(script_of(self.alphabet))

    def is_stop_word(self, word: str) -> bool:
        return plain(word) in self.stop_words

    def is_negation(self, word: str) -> bool:
        """Whether a lower-case word is a negation, or carries one at its start, as `n'est` and `nevím` do."""
        head, apostrophe, _ = word.partition("'")
        return word in self.negations or head + apostrophe in self.negations or word.startswith(self.negation_starts)

    def helper(self, model: str | None, kind: str) -> str:
        """One of this language's default models, which it must have."""
        if model is None:
            raise ProbeError(f"There is no default {kind} for {self.name}. Name one, or use an attack that needs none.")
        return model


def plain(word: str) -> str:
    """The spelling that the word lists use."""
    return word.lower().replace("’", "'")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def get_language(code: str) -> Language:
    check_choice("language", code, CODES)
    return _load(code)


@cache
def _load(code: str) -> Language:
    record = tomllib.loads(read_data(f"languages/{code}.toml"))
    record["listed_stop_words"] = record.pop("stop_words", "")
    record["padding"] = tuple(record["padding"])
    record |= {key: word_set(record[key]) for key in _SETS}
    record |= {key: tuple(record.get(key, "").split()) for key in _TUPLES}
    return Language(code, **record)


ENGLISH, GERMAN = get_language("en"), get_language("de")
