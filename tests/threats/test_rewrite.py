import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textattack_probe
from textattack_probe.attack_recipes import ProbeRewrite
from textattack_probe.disguises.rewriter import rewritten
from textattack_probe.disguises.rewrites import changes_in, fit_together
from textattack_probe.language.profiles import CODES, get_language
from textattack_probe.text.protection import Protection
from textattack_probe.threats import threat_named

CHANGES = changes_in("en")
TEXT = "Claim your prize"
ADDRESSED = "Don't wait: win £1.50 or 20 30 times at www.example.com/win <b>today</b>, ask @ada or text STOP to 150p"


def admits(old, new, language="en", **options):
    return threat_named("rewrite", "detection", language, **options).admits({"text": old}, {"text": new})


def written(text, *kinds, keep=()):
    return rewritten(text, [CHANGES[kind][0] for kind in kinds], Protection(keep))


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (["separators"], "Claim_your_prize"),
        (["no-spaces"], "Claimyourprize"),
        (["camel-case"], "ClaimYourPrize"),
        (["marks-inside"], "Cla,im yo,ur pri,ze"),
        (["digits"], "Cla7im yo7ur pri7ze"),
        (["split-words"], "Cla im yo ur pri ze"),
        (["spaced-letters"], "C l a i m   y o u r   p r i z e"),
        (["letter-like"], "ᴄʟᴀɪᴍ ʏᴏᴜʀ ᴘʀɪᴢᴇ"),
        (["styled"], "Ｃｌａｉｍ ｙｏｕｒ ｐｒｉｚｅ"),
        (["spelling"], "Calim yuor pirze"),
        (["signs"], "Cl⍺im y○∪r priz℮"),
        (["right-to-left"], " ".join(f"\u2066\u202e{word}\u202c\u2069" for word in ("mialC", "ruoy", "ezirp"))),
        (["filler", "separators", "accents"], "Cláím_ýóúr ok prízé"),
    ],
)
def test_what_a_kind_writes(kinds, expected):
    assert written(TEXT, *kinds) == expected


def test_varied_filler_takes_turns():
    assert written("one two three four five", "varied-filler") == "one two ok three four lol five"


def test_protected_text_stays_and_keeps_its_ends():
    assert written(ADDRESSED, "no-spaces", "styled", keep="STOP") == (
        "Ｄｏｎ'ｔｗａｉｔ:ｗｉｎ£1.50ｏｒ20 30ｔｉｍｅｓａｔ "
        "www.example.com/win <b>ｔｏｄａｙ</b>,ａｓｋ @ada ｏｒｔｅｘｔ STOP ｔｏ150p"
    )


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([one for own in CHANGES.values() for one in own]), min_size=1, max_size=3))
def test_the_threat_admits_whatever_its_changes_write(changes):
    while not fit_together(changes):
        changes.pop()
    assert admits(ADDRESSED, rewritten(ADDRESSED, changes, Protection("STOP")), keep="STOP")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(max_size=30), st.sampled_from(list(CHANGES)))
def test_any_string_can_be_rewritten_and_judged(text, kind):
    assert admits(text, text)
    assert len(written(text, kind)) >= len(text.replace(" ", ""))


@pytest.mark.parametrize(
    "other",
    ["Claim prize", "Claim my prize", "Claim not your prize", "prize your Claim", "Claim ok ok ok your prize", ""],
)
def test_other_words_are_no_rewrite(other):
    assert not admits(TEXT, other)


@pytest.mark.parametrize("code", CODES)
def test_every_language_has_most_kinds(code):
    text = max(get_language(code).padding, key=len)
    copies = {kind: {rewritten(text, [one], Protection()) for one in own[:8]} for kind, own in changes_in(code).items()}
    assert sum(own != {text} for own in copies.values()) >= 12
    assert all(admits(text, copy, code) for own in copies.values() for copy in own)


def test_the_search_combines_kinds_that_fail_alone():
    def model(texts):
        return [0.9 - 0.3 * ("_" in text) - 0.3 * (" lol " in text or " ok " in text) for text in texts]

    result = ProbeRewrite.build(model).attack("Claim your free prize now", 1)
    assert result.perturbed_result.output == 0
    assert result.num_queries <= 60


def test_a_check_scores_each_kind_and_holds_a_model_that_nothing_moves():
    def model(texts):
        return [0.9 if "prize" in text or "7" in text[-1:] else 0.1 for text in texts]

    rows = [("Claim your prize", 1), ("Call this number 7", 1), ("See you at home", 0)]
    run = textattack_probe.check(model, rows, detect=1, labels=["ham", "spam"], threats="rewrite")
    score = run.summary.threats["rewrite"]
    assert (score.broken, score.held) == (1, 1)
    assert (score.tricks["separators"].value, score.tricks["marks-inside"].value) == (1.0, 0.5)
    assert max(result.queries for result in run.results()) == 60
