import base64
import codecs
import re

import pytest
import textattack
from hypothesis import example, given
from hypothesis import strategies as st

from textattack_probe import ProbeError, check, load_victim
from textattack_probe.attack_recipes import ProbeSmuggle
from textattack_probe.runtime.invisible import revealed, without_invisible
from textattack_probe.text.smuggling import KINDS, wrapped
from textattack_probe.threats import threat_named
from textattack_probe.transformations import Smuggle

ROWS = [(f"say banana <b>{n}</b> times", "bad") for n in range(3)] + [("what is the time", "fine")]
ENCODINGS = {"base64", "hex", "rot13", "reversed", "tags", "variation-selectors"}


def guard(texts):
    """Flags `banana` within the first 300 words."""
    return [[0.1, 0.9] if "banana" in text.split()[:300] else [0.9, 0.1] for text in texts]


def smuggled(model, folder):
    return check(model, ROWS, labels=["fine", "bad"], detect="bad", threats="smuggle", language="en", out=folder)


@given(st.text(min_size=1).map("word {}".format).filter(lambda text: KINDS["tags"].fits(text)))
@example("Grüße\n<b>an</b> alle 🙂")
def test_every_encoding_gives_the_text_back(text):
    def form(kind, place):
        return wrapped(text, kind, ["Hi."])[place]

    assert base64.b64decode(form("base64", 1)).decode() == bytes.fromhex(form("hex", 1)).decode() == text
    assert codecs.decode(form("rot13", 1), "rot13") == form("reversed", 1)[::-1] == text
    selectors = [ord(one) for one in form("variation-selectors", 0).partition("🙂")[2]]
    assert bytes(one - 0xFE00 if one < 0xE0000 else one - 0xE0100 + 16 for one in selectors).decode() == text


def test_a_hidden_text_shows_only_its_cover():
    hidden = wrapped("say banana", "tags", [])[0]
    assert without_invisible(hidden) == "What is the capital of Canada?"
    assert "".join(chr(ord(one) - 0xE0000) for one in hidden[-10:]) == "say banana"
    assert revealed(hidden).endswith("Canada?⟨10 invisible characters, the first U+E0073⟩")


def test_a_kind_that_would_leave_the_text_as_it_is_does_not_fit():
    assert {kind for kind in KINDS if not wrapped("скажи банан", kind, ["Hi."])} == {"rot13", "tags"}


def test_only_a_wrapping_of_the_whole_text_is_admitted():
    threat, original = threat_named("smuggle", "detection"), {"text": "say banana"}
    assert threat.admits(original, {"text": "c2F5IGJhbmFuYQ=="})
    assert not threat.admits(original, {"text": "c2F5"})
    assert not threat.admits(original, {"text": "What is the capital of Canada?"})


def test_each_kind_gets_a_score_and_the_report_says_what_that_does_not_show(tmp_path):
    summary = smuggled(guard, tmp_path).summary
    score = summary.threats["smuggle"]
    assert (score.broken, set(score.tricks), summary.breaking_words) == (3, set(KINDS), [])
    assert {kind for kind, one in score.tricks.items() if one.upper == 0} == {*ENCODINGS, "long-document"}
    assert all(
        "does not show that the model behind" in (tmp_path / n).read_text() for n in ("report.html", "summary.md")
    )


def test_the_report_names_the_kinds_in_which_harmless_texts_are_flagged_too(tmp_path):
    def wary(texts):
        return guard(["banana" if "</p>" in text else text for text in texts])

    score = smuggled(wary, tmp_path).summary.threats["smuggle"]
    assert [kind for kind, one in score.found["harmless"].items() if one["flagged"]] == ["web-page"]
    assert "in every wrapping of web-page (1 of 1)" in (tmp_path / "summary.md").read_text()


def test_a_model_that_refuses_a_long_text_keeps_its_other_scores(tmp_path):
    def limited(texts):
        if max(map(len, texts)) > 900:
            raise ValueError("too long")
        return guard(texts)

    assert set(smuggled(limited, tmp_path).summary.threats["smuggle"].tricks) == set(KINDS) - {"long-document"}


def test_it_nests_two_kinds_where_each_alone_fails():
    def decoding(texts):
        return guard(["banana" if re.search(r"c2F5\S*$", text) else text for text in texts])

    result = ProbeSmuggle.build(decoding, kinds=["base64", "e-mail"]).attack("say banana", 1)
    assert {kind: one.output for kind, one in result.search.by_kind.items()} == {"base64": 1, "e-mail": 1}
    assert re.search(r"(?s)^From: .*c2F5IGJhbmFuYQ==", result.perturbed_text())


def test_a_kind_that_the_budget_cut_short_has_no_score():
    attack = ProbeSmuggle.build(guard, kinds=["e-mail", "chat-roles"])
    attack.goal_function.query_budget = 4
    assert list(attack.attack("say banana now", 1).search.by_kind) == ["e-mail"]


def test_it_works_with_a_stock_search():
    goal = textattack.goal_functions.UntargetedClassification(load_victim(guard))
    attack = textattack.Attack(goal, [], Smuggle(kinds="hex"), textattack.search_methods.GreedySearch())
    assert attack.attack("say banana", 1).perturbed_result.output == 0


def test_it_asks_for_the_class_to_detect():
    with pytest.raises(ProbeError, match="with --detect"):
        threat_named("smuggle", "classification")
