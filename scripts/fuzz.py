"""Fuzz the defenses' light core with Atheris, a coverage-guided fuzzer (`pip install atheris`).

    python scripts/fuzz.py CORPUS -max_total_time=600

CORPUS is a folder that keeps the inputs that reached new code. Other arguments are libFuzzer's. It stops at the first
text that makes a layer raise, give anything but probabilities, lose a detection or take too long, and prints it. Add
such a text to `FOUND` in tests/defenses/test_any_string.py.
"""

import sys
import time
import zlib
from collections.abc import Sequence
from functools import cache
from importlib import import_module

import atheris
import numpy as np

with atheris.instrument_imports(include=["textattack_probe.runtime"]):
    from textattack_probe.runtime.layers import Example, Layer, Model, Rows
    from textattack_probe.runtime.restore import from_entry
    from textattack_probe.runtime.restore.corrections import rewrite
    from textattack_probe.runtime.restore.restorer import Restorer
    from textattack_probe.runtime.views import ViewLayer

    KINDS = {kind: import_module(f"textattack_probe.runtime.{kind}") for kind in ("normalize", "windows")}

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
LONG, MOST_SECONDS = 20_000, 20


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
    restore = from_entry(entry | {"abstain_within": 2.0}, judge)
    return [
        restore,
        from_entry(entry | DETECTOR),
        KINDS["normalize"].from_entry(entry | DETECTOR),
        KINDS["normalize"].from_entry(entry | {"tampered_above": 0.3}),
        KINDS["windows"].from_entry(DETECTOR),
    ]


def check_layer(layer: Layer, text: str) -> None:
    started = time.process_time()
    (row,) = layer.scores(Model(predict), [text])
    assert time.process_time() - started < MOST_SECONDS, "too slow"
    assert row.min() >= 0 and abs(row.sum() - 1) < 1e-6, row
    assert not isinstance(layer, ViewLayer) or row[1] >= predict([text])[0, 1] - 1e-9, "a detection was lost"


def check_corrections(restorer: Restorer, text: str) -> None:
    corrections = restorer.corrections(text)
    places = [0, *(place for one in corrections for place in (one.start, one.end)), len(text)]
    assert places == sorted(places), corrections
    assert rewrite(text, corrections) == restorer.readings(text, 1, 1).best


def check(data: bytes) -> None:
    """The first byte picks the language, and the second the layer and whether the text is repeated to a long one."""
    if len(data) < 3:
        return
    layers = layers_for(language := LANGUAGES[data[0] % len(LANGUAGES)])
    text = "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in data[2:])
    layer = layers[data[1] % len(layers)]
    try:
        check_layer(layer, text)
        if layer is layers[0]:
            check_corrections(layer.restorer, text)
        if zlib.crc32(data) % 2000 == 0:
            check_layer(layer, text * (LONG // len(text)))
    except Exception:
        print(f"\n{type(layer).__name__} in {language}: {text!a}", file=sys.stderr)
        raise


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=64", "-len_control=0", "-rss_limit_mb=4096", *sys.argv[1:]], check)
    atheris.Fuzz()
