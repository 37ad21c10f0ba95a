"""What `language='en'` and `language='de'` stand for."""

from dataclasses import dataclass
from importlib.resources import files

from textattack_probe.validation import check_choice


@dataclass(frozen=True, slots=True)
class Language:
    """The word lists, keyboard and default models of one language."""

    code: str
    stop_words: frozenset[str]
    negations: frozenset[str]
    number_words: frozenset[str]
    negating_prefixes: tuple[str, ...]
    keyboard: str
    tagger_model: str
    masked_lm: str
    sentence_encoder: str
    entailment_model: str

    def is_stop_word(self, word: str) -> bool:
        return plain(word) in self.stop_words


def plain(word: str) -> str:
    """The spelling that the word lists use."""
    return word.lower().replace("’", "'")


def read_data(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text(encoding="utf-8")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = Language(
    code="en",
    stop_words=word_set(read_data("stop-words-en.txt")),
    negations=word_set(
        "not no never none nothing nobody nowhere neither nor without cannot hardly scarcely barely rarely seldom"
    ),
    number_words=word_set(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million "
        "billion trillion dozen half twice first second third fourth fifth sixth seventh eighth ninth tenth"
    ),
    negating_prefixes=("un", "in", "im", "il", "ir", "dis", "non", "non-", "mis", "anti"),
    keyboard="qwerty",
    tagger_model="morphmodel_en.pgz",
    masked_lm="distilbert/distilbert-base-uncased",
    sentence_encoder="sentence-transformers/all-MiniLM-L6-v2",
    entailment_model="cross-encoder/nli-deberta-v3-xsmall",
)
GERMAN = Language(
    code="de",
    stop_words=word_set(read_data("stop-words-de.txt")),
    negations=word_set(
        "nicht nichts nie niemals niemand nirgends nirgendwo nein kein keine keiner keines keinen keinem "
        "keineswegs weder ohne kaum"
    ),
    number_words=word_set(
        "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf zwanzig dreißig vierzig fünfzig "
        "sechzig siebzig achtzig neunzig hundert tausend million millionen milliarde milliarden dutzend"
    ),
    negating_prefixes=("un", "in", "miss", "nicht", "anti"),
    keyboard="qwertz",
    tagger_model="morphmodel_ger.pgz",
    masked_lm="distilbert/distilbert-base-german-cased",
    sentence_encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    entailment_model="MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
)
_LANGUAGES = {language.code: language for language in (ENGLISH, GERMAN)}


def get_language(code: str) -> Language:
    check_choice("language", code, _LANGUAGES)
    return _LANGUAGES[code]
