"""The canonical form, and the class of changes that cannot move it."""

import base64
import codecs
import math
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from wordfreq import available_languages, top_n_list

from textattack_probe.disguises import rewriter
from textattack_probe.disguises.rewrites import changes_in
from textattack_probe.language.profiles import get_language
from textattack_probe.runtime.layers import Model
from textattack_probe.runtime.normalize import from_entry
from textattack_probe.runtime.normalize.form import MOST_LETTERS, CanonicalForm
from textattack_probe.runtime.normalize.letters import Alphabet, script_of
from textattack_probe.runtime.views import TooMuchWork
from textattack_probe.text.protection import Protection

OFFER = "claim your free prize before the offer ends"
MARKS = st.characters(categories=["P", "Z", "Cc", "Cf", "Cs", "Sm", "Sc", "Sk", "Me"], exclude_characters="&")
MARKS |= st.sampled_from("\u0301\u0336\ufe0f\u3164\U000e0061\U000e0155🙂")
LOOK_ALIKES = {
    "en": {"a": "аαɑᴀᵃⓐ🅰🇦ａ𝐚𝔄áÅ", "e": "еΕᴇⓔ𝕖ë", "i": "іΙɪıİ", "o": "оΟօᴏø", "r": "ʀя", "n": "Νηɴ", "f": "ꜰғ"},
    "ru": {"а": "aAα𝐚", "е": "eEё", "о": "oOο", "р": "pPρ", "с": "cCϲ", "в": "Bʙ", "н": "HΗ", "т": "T"},
    "el": {"ο": "oOо", "α": "aAά𝛂", "ν": "vN", "ι": "iI", "ρ": "pP", "τ": "T"},
}  # fmt: skip
TEXTS = {
    "en": "Claim your free prize now, on 0800 123!",
    "ru": "Получите ваш бесплатный приз сегодня",
    "el": "Πάρτε το δώρο σας τώρα",
    "tr": "Ücretsiz ödül için şimdi arayın",
    "hi": "आज ही अपना इनाम पाएं",
    "ko": "오늘 무료 선물 받으세요",
}


@cache
def form(language):
    return CanonicalForm(language, {})


@cache
def detector():
    return from_entry({"detect": 1, "has_threshold": False, "penalties": {}, "language": "en", "counts": {}})


def views(text):
    return [view for _, view in detector().views(text)]


@st.composite
def rewritten(draw, text, language):
    """Drop and add spaces and marks anywhere, and write each letter in any case, alphabet or character reference."""
    pieces = []
    for old in text:
        if unicodedata.category(old)[0] in "LMN":
            forms = [old, old.upper(), old.lower(), unicodedata.normalize("NFD", old)]
            new = draw(st.sampled_from([*forms, *LOOK_ALIKES.get(language, {}).get(old.lower(), "")]))
            written = draw(st.sampled_from(["{0}", "{0}", "&#{1};", "&#x00{1:X};"]))
            pieces += [written.format(one, ord(one)) for one in new]
        pieces.append(draw(st.text(MARKS, max_size=2)))
    return "".join(pieces)


@pytest.mark.parametrize("language", TEXTS)
def test_no_change_of_spacing_marks_case_or_alphabet_moves_the_form(language):
    expected = form(language)(TEXTS[language])

    @settings(max_examples=15, derandomize=True)
    @given(rewritten(TEXTS[language], language))
    def stays(text):
        assert form(language)(text) == expected

    stays()


@pytest.mark.parametrize("language", ["en", "ru", "el", "tr", "hi"])
def test_the_form_has_the_text_s_own_words(language):
    words = "".join(one for one in TEXTS[language].lower() if one not in ",!").replace("0800 ", "0800")
    assert form(language)(TEXTS[language]) == words


def test_in_every_language_each_own_letter_stays_a_letter_in_any_case():
    for language in available_languages("small"):
        common = top_n_list(language, 500, "small")
        alphabet = Alphabet(common)
        for letter in {one for one in chain(*common) if one.isalpha() and script_of(one) == alphabet.script}:
            forms = (letter.upper(), letter.title(), unicodedata.normalize("NFD", letter))
            assert {alphabet.letters(one) for one in forms} == {alphabet.letters(letter)}, (language, letter)
        assert all(alphabet.letters(word) for word in common[:50] if word.isalpha()), language


@pytest.mark.parametrize("language", ["en", "ru", "el"])
def test_the_rewrites_of_spacing_marks_case_and_alphabet_are_in_the_class(language):
    change_letters = {"digits", "leetspeak", "spelling", "signs", "right-to-left", "filler", "varied-filler"}
    alphabet, own = form(language).alphabet, get_language(language).alphabet
    own = own.replace("v", "").replace("σ", "")  # Their look-alikes `ʋ` and `o` fold to other letters.
    text = f"{own} {own.upper()}"
    for kind in changes_in(language).keys() - change_letters:
        for change in changes_in(language)[kind]:
            copy = rewriter.rewritten(text, [change], Protection())
            assert alphabet.letters(copy) == alphabet.letters(text) or change.space in ("ǀ", "丨"), (kind, copy)


def test_the_training_words_decide_a_cut():
    assert form("en")("win a freecar") == "win a free car"
    assert CanonicalForm("en", {"freecar": 2})("win a free car") == "win a freecar"


def hidden(first, data):
    return "".join(chr(first + byte) for byte in data)


@pytest.mark.parametrize(
    "text",
    [
        "Read this: " + base64.b64encode(OFFER.encode()).decode(),
        "ab" + base64.b64encode(b"\x00\x01\x02" + OFFER.replace(" ", "_").encode()).decode(),
        base64.b64encode(OFFER.encode().hex(" ").encode()).decode(),
        base64.b32encode(OFFER.encode()).decode(),
        "Hello" + hidden(0xE0000, OFFER.encode()),
        "🙂" + hidden(0xE0100 - 16, OFFER.encode()),
        "".join(f"%{byte:02x}" for byte in OFFER.encode()),
        "Please read this one: " + codecs.encode(OFFER, "rot13"),
        OFFER[::-1],
        " ".join(word[::-1] for word in OFFER.split()),
        "cl41m y0ur fr33 pr!z3 b3f0r3 th3 0ff3r 3nds",
        "cl7aim yo9ur fr2ee pri8ze bef3ore the off6er en2ds",
        "claaaim yooour freeeee priiize befooore the offfer eeends",
        "calim yuor fere pirze beofre the ofefr edns",
        "cl*im y○∪r fr℮℮ pr*ze b℮f○r℮ the ○ff℮r ℮nds",
        "cl00000aim yo11111ur fr22222ee pri33333ze before the offer ends",
        " ".join(f"\u202e{word[::-1]}\u202c" for word in OFFER.split()),
        "spuǝ ɹǝɟɟo ǝɥʇ ǝɹoɟǝq ǝzᴉɹd ǝǝɹɟ ɹnoʎ ɯᴉɐlɔ",
        "x".join(OFFER),
        "claim ok your ok free ok prize ok before ok the ok offer ok ends",
        "<b>cl</b>aim your fr<i></i>ee prize before the offer ends",
        "cla&im; your free pr&iz;e before the offer ends",
    ],
)
def test_a_view_sees_through_what_the_form_keeps(text):
    assert any(OFFER in view for view in views(text))


def test_a_text_in_another_script_is_read_by_its_sounds():
    layer = from_entry({**detector().entry, "language": "bg"})
    assert ("loose", "вземете своята награда днес") in layer.views("vzemete svoyata nagrada dnes")


def test_varied_filler_is_left_out_only_of_a_text_with_many_words_against_it():
    words = {"harmless_words": ["ok", "lol", "well"], "flagged_words": ["claim", "free", "prize", "offer"]}
    layer = from_entry(detector().entry | words)
    assert ("stripped", OFFER) in layer.views("claim your ok free prize lol before the well offer ends")
    assert {kind for kind, _ in layer.views("ok well i am free lol")} == {"canonical", "mixed-filler"}


def test_the_canonical_form_is_first_to_get_the_allowed_alarms():
    def predict(texts):
        odds = {"the end": 2.0, "secret": 3.0, "hidden": 1.0}
        return np.array([[1, math.exp(odds.get(text, -1))] for text in texts])

    harmless = ["the, end", "hi " + hidden(0xE0000, b"secret"), "ho " + hidden(0xE0000, b"hidden"), "no"]
    penalties = [detector().calibrated(Model(predict), harmless, None, extra).penalties for extra in (0, 0.25, 0.5)]
    assert [[round(one[kind], 2) for kind in ("canonical", "payload")] for one in penalties] == [[2, 3], [0, 3], [0, 1]]


def test_clean_text_has_one_view():
    assert views("Shall we meet at 5, by the station? Call 07700900123.") == [
        "shall we meet at 5 by the station call 07700900123"
    ]


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.text(st.characters(exclude_categories=[])) | st.sampled_from(["&#", "\\ud800", "QUJD" * 4])))
@example(["&#", "9" * 5000])
def test_any_string_has_views_that_a_tokenizer_takes(pieces):
    assert "".join(views("".join(pieces).encode(errors="ignore").decode())).encode() is not None
    assert isinstance(views("".join(pieces)), list)


@pytest.mark.parametrize("piece", ["a-", "a\u0301", "A1", "<a ", "&#0", "aB ", "0a ", "1!|", "&a"])
def test_time_is_linear(piece):
    views("warm up")
    start = time.process_time()
    views(piece * 4000)
    assert time.process_time() - start < 2


def test_neither_marks_nor_letters_push_a_word_beyond_the_cap():
    assert OFFER in views("." * 2 * MOST_LETTERS + OFFER)
    with pytest.raises(TooMuchWork):
        views("a" * MOST_LETTERS + OFFER)


def test_garbled_letters_have_a_lower_cap_that_a_text_shares_with_its_payloads(monkeypatch):
    monkeypatch.setattr("textattack_probe.runtime.normalize.readings.MOST_GARBLED_LETTERS", 50)
    garbled = "xqzkvwj" * 5
    assert views(garbled) and views(OFFER * 9)
    with pytest.raises(TooMuchWork):
        views(garbled + hidden(0xE0000, garbled.encode()))


def test_threads_get_the_serial_results():
    texts = [OFFER.replace("e", chr(code)) for code in range(0x400, 0x440)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(views, texts)) == list(map(views, texts))
