"""Fuzz the defenses' light core with Atheris, a coverage-guided fuzzer (`pip install atheris`).

    python scripts/fuzz.py CORPUS -max_total_time=600

CORPUS is a folder that keeps the inputs that reached new code. Other arguments are libFuzzer's. It stops at the first
text that makes a layer raise, give anything but probabilities, lose a detection or take too long, and prints it. Keep
such a text as a test.
"""

import sys
import time
import zlib
from collections.abc import Sequence
from functools import cache, partial

import atheris
import numpy as np

with atheris.instrument_imports(include=["textattack_probe.runtime"]):
    from textattack_probe.runtime import normalize, rerank, restore, windows
    from textattack_probe.runtime.layers import Example, Layer, Model, Rows
    from textattack_probe.runtime.restore.corrections import rewrite
    from textattack_probe.runtime.restore.layers import RestoreLayer
    from textattack_probe.runtime.restore.restorer import Restorer
    from textattack_probe.runtime.views import ViewLayer

LANGUAGES = ("en", "en", "en", "de", "tr", "el", "hi")
# The fuzzer cannot see into regular expressions or word lists, so each byte above 127 stands for one of these.
PIECES = [
    *"\u0301\u0316\u0345\u093f\u094d\u200b\u200d\u202e\u00ad\ufe0f\ufeff\U000e0061\U000e0100\ud800\udfff\u2028\u00a0",
    *"İıßẞſΣςσΐŉǰǅﬁﷺ㎒½²ªⓐⒷ𝐩ｆᴀéöəøаеоіαόकि中한ا😀🇦’‘…–€£¢¡",
    *("free", "prize", "terrible", "Great", "WIN", "not", "n't", "'s", "fi lm", "ooo", "the ", " a ", "tion", "ph"),
    *("straße", "güzel", "κόσμος", "फिल्म", "http://", "www.", ".com", "a@b.org", "<b>", "&amp;", "&#", "&#x", "[SEP]"),
    *("\\u00e9", "%41", "ZnJlZSBwcml6ZSBub3c=", "66726565207072697a65", ".- -... ", "01100001 ", "123", ". The", "**"),
]
WORDS = {"counts": {"free": 9, "Prize": 2, "Straße": 2, "wat": 3}, "pairs": {"free prize": 2, "well-made": 2}}
DETECTOR = {"detect": 1, "has_threshold": False, "penalties": {}}
LONG, ONE_LONG_IN, MOST_SECONDS = 10_000, 2_000, 30  # Instrumented code is several times slower.


def predict(examples: Sequence[Example]) -> Rows:
    """Return arbitrary scores, among them 0 and 1."""
    scores = [zlib.crc32(ascii(example).encode()) % 11 / 10 for example in examples]
    return np.array([[1 - score, score] for score in scores])


def judge(left: str, right: str, words: Sequence[str]) -> list[float | None]:
    """Return arbitrary chances. Like a tokenizer, it raises on a lone surrogate."""
    return [-(zlib.crc32((left + word + right).encode()) % 20) or None for word in words]


@cache
def layers_for(language: str) -> list[Layer]:
    entry = {"language": language, "masked_lm": None, "abstain_within": None, **WORDS}
    return [
        restore.from_entry(entry | {"abstain_within": 2.0}, judge),
        restore.from_entry(entry | DETECTOR),
        normalize.from_entry(entry | DETECTOR | {"harmless_words": ["the", "a"], "flagged_words": ["free", "prize"]}),
        normalize.from_entry(entry | {"tampered_above": 0.3}),
        windows.from_entry(DETECTOR),
    ]


def check_layer(layer: Layer, text: str) -> None:
    (row,) = layer.scores(Model(predict), [text])
    assert row.min() >= 0 and abs(row.sum() - 1) < 1e-6, row
    assert not isinstance(layer, ViewLayer) or row[1] >= predict([text])[0, 1] - 1e-9, "a detection was lost"
    if isinstance(layer, RestoreLayer):
        check_corrections(layer.restorer, text)


def check_corrections(restorer: Restorer, text: str) -> None:
    corrections = restorer.corrections(text)
    places = [0, *(place for one in corrections for place in (one.start, one.end)), len(text)]
    assert places == sorted(places), corrections
    assert rewrite(text, corrections) == restorer.readings(text, 1, 1).best


def check_rerank(text: str) -> None:
    """The text's first third is the question, so that they share words."""
    question, passages = text[: len(text) // 3], [text, f"Ada won the prize in Paris. {text}"]
    assert len(rerank.screen(question, text)) <= len(text)
    assert all(isinstance(passage, str) for passage in rerank.screen(question, passages))


def check(data: bytes) -> None:
    """The first byte picks the language, and the second the layer. A few texts are also repeated to a long one."""
    if len(data) < 3:
        return
    layers = layers_for(language := LANGUAGES[data[0] % len(LANGUAGES)])
    checks = [*(partial(check_layer, layer) for layer in layers), check_rerank]
    chosen = checks[data[1] % len(checks)]
    text = "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data[2:])
    for times in (1, LONG // len(text)) if zlib.crc32(data) % ONE_LONG_IN == 0 else (1,):
        started = time.process_time()
        try:
            chosen(text * times)
            assert time.process_time() - started < MOST_SECONDS, "too slow"
        except Exception:
            print(f"\n{chosen} in {language}: {text!a} * {times}", file=sys.stderr)
            raise


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=64", "-len_control=0", "-rss_limit_mb=4096", *sys.argv[1:]], check)
    atheris.Fuzz()
