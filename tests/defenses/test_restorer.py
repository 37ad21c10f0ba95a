import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA
from wordfreq import top_n_list

from textattack_probe.defenses.word_counts import count_words
from textattack_probe.disguises.kinds import CASE, KINDS
from textattack_probe.disguises.writer import disguises
from textattack_probe.language.morphology import lemmas
from textattack_probe.runtime.restore.corrections import Correction, composed, rewrite
from textattack_probe.runtime.restore.lexicon import Lexicon
from textattack_probe.runtime.restore.restorer import MOST_JUDGED, Readings, Restorer, Rival

_PHRASES = ["a well-made and terrible film", "a false note", "what an idiot", "it is so accessible"]
TRAINING = [f"{phrase}, {ending}" for phrase in _PHRASES for ending in ("yes", "indeed")]


@functools.cache
def restorer(language="en"):
    return Restorer(Lexicon(language, *count_words(TRAINING if language == "en" else [], language)))


def restored(text, language="en"):
    best = rewrite(text, restorer(language).corrections(text))
    assert best == restorer(language).readings(text, 1, 4).best
    return best


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a completefailure", "a complete failure"),
        ("a sl ick film", "a slick film"),
        ("it is sopaccessible", "it is so accessible"),
        ("a talse note", "a false note"),
        ("a wond rful film", "a wonderful film"),
        ("a wonderfu lfilm", "a wonderful film"),
        ("wonderfu,l and falsenote", "wonderful and false note"),
        ("Wodnerful, WODNERFUL", "Wonderful, WONDERFUL"),
        ("the filmmakre's best", "the filmmaker's best"),
        ("terribl3", "terrible"),
        ("a cooo oook at iinning, baaad", "a cool look at winning, bad"),
        ("$tupid!", "stupid!"),
        ("insaaaaane", "insane"),
        ("a i d i o t is here", "a idiot is here"),
        ("i.d.i.o.t.", "idiot."),
        ("id*ot and **t3rrible**", "idiot and **terrible**"),
        ("b@d, @wful, tErRiBle, gooooood", "bad, awful, terrible, good"),
        ("an awfull, wondeful film", "an awful, wonderful film"),
        ("a terr,ible fun;ny ba'd use/less well-ma,de film", "a terrible funny bad useless well-made film"),
        ("it i,s no,t, it wa's a mes's, it does n,'t", "it is not, it was a mess, it does n't"),
        ("TERR,IBLE t,e,r,r,i,b,l,e and horr-id", "TERRIBLE terrible and horrid"),
        ("<br />wodnerful &amp; t3rrible</p>", "<br />wonderful &amp; terrible</p>"),
        ("t3rrible-l00king, w0eful fi lm", "terrible-looking, woeful film"),
    ],
)
def test_it_restores(written, meant):
    assert restored(written) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Kubrick and Zendaya met Okafor, Dvořák, Zoë, McDonald and Siobhan in Llandudno.",
        "Zorblat met Marlo Brinley, Hinx, Northmore and Tadakatsu. Aarav wouldn't go.",
        "XJ9-42 B2B mp3 H1N1 4th A380 R2D2 x86 1080p win10 5am 10p £5 $5 3D 4x4 IPv6 utf8 COVID-19",
        "Mail bob@exmaple.com or @jhon, see #awsome at https://exmaple.com/wni or bit.ly/wodnerful",
        "Он сказал привет, 你好 and γειά σου; a café, a naïve résumé 👩‍👩‍👧 ❤️",
        "iPhone YouTube eBay PhD getUserName snake_case_nmae C++ a+b 2*3 *bold* **bold** hi!!",
        "e.g. U.S.A. a.m. x-ray co-op sci-fi e-mail, plan a b c d, from a to z, so it is up to me to go on",
        "it 's a film that does n't work , ca n't you see ?",
        "an atraumatic revolut for the 49ers, on power5 or an i5 at cc100p, and adware",
        "bextra is safe, says the maker of bextra",
        "np.nanmean(x) os.listdir time_out user_name file(s) f(i,n) %(name)s key=valeu --verbse $top a|b",
        r"line\nnext \frac{a}{b} \u00e9t\u00e9 caf%C3%A9 C:\Users\tmpdir /usr/sbin a terr,ibel film",
        '&quot;fine&quot; [SEP] {{usrname}} <div class="navbr">ok</div> <|im_start|> :-) <3 ^_^ *sigh*',
        "he'll we're we‘ll it's kid's Kubrick's who're o'clock Shi'ite and/or w/o AT&T re-sign yes,no",
        "",
    ],
)
def test_clean_text_stays(text):
    assert restored(text) == text


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_disguise_is_undone(kind):
    for word in ("terrible", "wonderful", "disappointing"):
        for written, _ in zip(disguises(word, kind, "en", 0), range(8), strict=False):
            is_plain = kind == CASE and (written.isupper() or written.istitle())
            read = restored(f"the {written} ending").lower().removeprefix("the ").removesuffix(" ending")
            # `trible` is nearer to `triple` than to `terrible`.
            is_nearer = kind == "sound-alike" and OSA.distance(written, read) <= 1 < OSA.distance(written, word)
            assert read == word or is_plain or is_nearer, written


@pytest.mark.parametrize(
    ("language", "written", "meant"),
    [
        ("de", "Ein wunderbraer Film, groß und sch0ne Straße", "Ein wunderbarer Film, groß und schöne Straße"),
        ("fr", "l'histoire est magnifqiue, déjà très b3lle", "l'histoire est magnifique, déjà très belle"),
        ("ru", "это прекрансый и хoрoший фильм, ok", "это прекрасный и хороший фильм, ok"),
        ("el", "ένας υπέροοοχος κόσμος", "ένας υπέροχος κόσμος"),
        ("hi", "यह फिल्म बहुत अच्छी है", "यह फिल्म बहुत अच्छी है"),
        ("tr", "İstanbul çok güzel, Işık ılık", "İstanbul çok güzel, Işık ılık"),
    ],
)
def test_other_languages(language, written, meant):
    assert restored(written, language) == meant


def test_rivals_change_one_doubtful_word_and_come_likeliest_first():
    readings = restorer().readings("a talse and wodnerful note", 4, 5)
    gaps = [rival.gap for rival in readings.rivals]
    assert readings.best == "a false and wonderful note"
    assert "a tale and wonderful note" in [rival.text for rival in readings.rivals]
    assert gaps == sorted(gaps) and gaps[0] >= 0 and gaps[-1] <= 4


@pytest.mark.parametrize("mark", ",;/'\":")
def test_a_stray_mark_is_taken_out_wherever_it_stands(mark):
    for word in ("terrible", "best", "not", "charming", "dull"):
        for at in range(1, len(word)):
            assert restored(f"so {word[:at]}{mark}{word[at:]} here") == f"so {word} here"


@pytest.mark.parametrize(("written", "other"), [("revolut", "revolt"), ("power5", "powers"), ("$top", "stop")])
def test_a_word_that_may_be_meant_has_its_correction_as_an_equal(written, other):
    assert restorer().readings(written, 1, 1) == Readings(written, (Rival(other, 0, 0.0),))
    assert restorer().by_rank(written, 1, 2) == [written, other]


@pytest.mark.parametrize(
    ("written", "meant"), [("a riskydbusiness", "a risky business"), ("repuslively loud", "repulsively loud")]
)
def test_a_long_spelling_that_nobody_uses_is_not_taken_for_a_name(written, meant):
    assert restored(written) == meant


def test_the_judge_is_asked_about_a_few_words_of_a_text():
    asked = []
    judged = Restorer(restorer().lexicon, lambda left, right, words: asked.append(words) or [None] * len(words))
    assert "so great " * 200 in judged.by_rank("so grext " * 200, 1, 2)
    assert len(asked) == MOST_JUDGED


def test_what_lies_beyond_the_cap_stays_as_it_is(monkeypatch):
    monkeypatch.setattr("textattack_probe.runtime.restore.disguises.MOST_STRANGERS", 3)
    assert restored("b@d and 42, " * 5) == "bad and 42, " * 3 + "b@d and 42, " * 2


@pytest.mark.parametrize("tail", ["!" * 200, "-la" * 100, "\u200b" * 200])
def test_a_long_tail_hides_no_disguise(tail):
    assert restored(f"t3rrible{tail}").startswith("terrible")


def test_the_dictionary_is_lemminflect_s():
    dictionary = restorer().lexicon.language.dictionary
    assert all((word in dictionary) == bool(lemmas(word)) for word in ("forma", *top_n_list("en", 100_000)[::50]))


@given(st.text(st.sampled_from("abdeilot TİßΣ013$@!*.-_'’,\n\u200b\u0301аⓐ𝐛ﬁ你"), max_size=30))
def test_any_text_gets_corrections_in_order(text):
    ends = [place for one in restorer().corrections(text) for place in (one.start, one.end)]
    assert ends == sorted(ends) and all(0 <= place <= len(text) for place in ends)
    restored(text)


@given(st.data())
def test_composed_corrections_do_the_work_of_both_steps(data):
    def drawn(text):
        places = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=6)))
        spans = zip(places[::2], places[1::2], strict=False)
        return [Correction(start, end, data.draw(st.text("XYZ", max_size=3))) for start, end in spans]

    first = drawn(text := "abcdefghij")
    second = drawn(rewrite(text, first))
    assert rewrite(text, composed(text, first, second)) == rewrite(rewrite(text, first), second)
