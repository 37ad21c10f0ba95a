"""Which language some texts are in."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import langcodes
from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory
from langdetect.lang_detect_exception import LangDetectException
from wordfreq import available_languages, read_cBpack
from wordfreq.preprocess import preprocess_text

from textattack_probe.language.profiles import CODES, ENGLISH, get_language
from textattack_probe.runtime.language.scripts import script_of, separates_words
from textattack_probe.text.changes import LETTERS
from textattack_probe.text.protection import holds_address

_CHARACTERS_A_TEXT = 1000
# On the Zipf scale. The small lists end at 3, and a word that one lacks counts as 1.5.
_UNLISTED = 1.5
# With a mean above this, texts are plainly English, and no other list is read.
_PLAINLY_ENGLISH = 5.2
# How far another language must lead English, summed over the words, since a few words prove little.
_LEAD = 8
# With fewer different words, nothing can be told about a language that we have no list of.
_ENOUGH_WORDS = 20
_FEW_KNOWN, _MOST_KNOWN = 0.35, 0.8
# langdetect's codes, where they differ from wordfreq's.
_OUR_CODES = {"hr": "sh", "no": "nb", "tl": "fil"}


@dataclass(frozen=True, slots=True)
class Recognised:
    """The language that was recognised. `code` is None for one that we do not support."""

    code: str | None
    name: str


def recognise(texts: Iterable[str]) -> Recognised:
    """The language in whose word list the texts' words are commonest. In doubt it is English."""
    tokens = [token for text in texts for token in text[:_CHARACTERS_A_TEXT].split() if not holds_address(token)]
    joined = " ".join(tokens)
    words, script = Counter(LETTERS.findall(joined)), script_of(joined)
    candidates = [code for code in CODES if get_language(code).script == script]
    if words and not (candidates and separates_words(joined)):
        return _unsupported(joined)
    if not words or (script == ENGLISH.script and _fit(words, ENGLISH.code)[0] >= _PLAINLY_ENGLISH * words.total()):
        return Recognised(ENGLISH.code, ENGLISH.name)
    fits = {code: _fit(words, code) for code in candidates}
    best = max(fits, key=lambda code: fits[code][0] + _LEAD * (code == ENGLISH.code))
    known = fits[best][1]
    if len(words) >= _ENOUGH_WORDS and known < _MOST_KNOWN:
        guess = guess_language(joined)
        if guess not in CODES or (known < _FEW_KNOWN and guess != best):
            return _unsupported(joined)
    return Recognised(best, get_language(best).name)


def _fit(words: Counter[str], code: str) -> tuple[float, float]:
    """The sum of the words' frequencies on the Zipf scale, and the share of them that the language has."""
    language = langcodes.get(code)
    counts: Counter[str] = Counter()
    for word, count in words.items():
        counts[preprocess_text(word, language)] += count
    # A list is in buckets, each a hundredth of a Zipf unit rarer. wordfreq's own look-up would keep every list.
    buckets = read_cBpack(available_languages("small")[code])
    zipfs = {word: 9 - place / 100 for place, bucket in enumerate(buckets) for word in counts.keys() & bucket}
    total = sum(count * zipfs.get(word, _UNLISTED) for word, count in counts.items())
    return total, sum(counts[word] for word in zipfs) / counts.total()


def _unsupported(text: str) -> Recognised:
    guess = guess_language(text)
    return Recognised(None, "an unknown language" if guess in CODES else f"a language whose code seems to be {guess}")


def guess_language(text: str) -> str:
    """The code of langdetect's guess, which may be a language that we lack. It is `en` for a text without letters."""
    detector = _detectors().create()
    detector.append(text)
    try:
        code = str(detector.detect())
    except LangDetectException:
        return "en"
    return _OUR_CODES.get(code, code)


@cache
def _detectors() -> DetectorFactory:
    factory = DetectorFactory()
    factory.load_profile(PROFILES_DIRECTORY)
    factory.set_seed(0)
    return factory
