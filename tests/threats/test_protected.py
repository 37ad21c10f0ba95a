import pytest
from hypothesis import given
from hypothesis import strategies as st

import textattack_probe
from textattack_probe import ProbeError
from textattack_probe.attack_recipes import ProbeChar, ProbeDisguise, ProbeMinEdit
from textattack_probe.runtime.markup import markup_spans
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Span
from textattack_probe.threats.typo_rules import count_typos, is_one_typo
from textattack_probe.transformations import CharacterEdits

NEEDED = ["https://shop.example/win", "@name", "promo@shop.example", "gagner.fr", "0871", "872", "£500", "STOP"]
SPAM = "Visit https://shop.example/win or gagner.fr, ask @name or promo@shop.example on 0871 872 for £500. STOP ends it"


def needs_them_all(texts):
    return [[0.1, 0.9] if all(part in text for part in NEEDED) else [0.9, 0.1] for text in texts]


def states(**options):
    threats = ["noise", "typos:1", "disguise:2", "padding:20"]
    run = textattack_probe.check(needs_them_all, [(SPAM, 1)], threats=threats, concurrency=1, **options)
    return {result.threat: result.state for result in run.results()}


def test_no_threat_edits_an_address_a_number_or_a_kept_word():
    assert states() == {"noise": "broken", "typos:1": "broken", "disguise:2": "broken", "padding:20": "held"}
    assert set(states(keep="stop").values()) == {"held"}


@pytest.mark.parametrize("recipe", [ProbeChar, ProbeMinEdit, ProbeDisguise])
def test_a_recipe_keeps_them_too(recipe):
    def attacked(**options):
        return recipe.build(lambda texts: [int("STOP" in t and "shop.example/win" in t) for t in texts], **options)

    assert attacked().attack("STOP at shop.example/win", 1).perturbed_result.output == 0
    assert attacked(keep="STOP").attack("STOP at shop.example/win", 1).perturbed_result.output == 1


@pytest.mark.parametrize(
    ("keep", "text", "kept"),
    [
        ("stop", "STOP, nonstop stopping", ["STOP"]),
        ("opt out", "to Opt Out now", ["Opt Out"]),
        (r"ORD-[A-Z]+", "see ORD-AB, word-ab", ["ORD-AB"]),
        ("$name", "dear $name", ["$name"]),
        ("(?-i:STOP)", "stop STOP", ["STOP"]),
        ("x*", "a b", []),
    ],
)
def test_keep_matches_whole_words_or_patterns(keep, text, kept):
    assert [text[start:end] for start, end in Protection(keep).kept_spans(text)] == kept


@pytest.mark.parametrize("keep", ["(", " ", [3], 3])
def test_a_bad_keep_is_named(keep):
    with pytest.raises(ProbeError, match="keep"):
        Protection(keep)


def test_a_text_that_is_all_kept_is_undecided_and_an_unused_keep_is_noted():
    run = textattack_probe.check(needs_them_all, [(SPAM, 1)], threats="disguise:1", keep=[r"\w+", "STPO"])
    assert run.summary.threats["disguise:1"].undecided == 1
    assert "--keep 'STPO' matches nothing in the sample." in run.summary.warnings


def test_a_baseline_hands_on_what_it_kept(check, summary, tmp_path):
    check("keywords", "--keep", "great", "--keep", "lovely|superb|wonderful", out="base")
    assert summary("base")["threats"]["typos:1"]["value"] == 0.9
    assert check("keywords", "--baseline", tmp_path / "base").status == 0
    assert summary()["threats"]["typos:1"]["value"] == 0.9
    assert "differs in --keep" in check("keywords", "--baseline", tmp_path / "base", "--keep", "film", out="other").err
    assert "What has changed: --keep" in check("keywords", out="base").err


def test_an_audit_keeps_words_or_says_that_it_cannot(audit, summary):
    audit("keywords", "--keep", "great|lovely|superb|wonderful")
    assert summary()["worst_case"]["value"] == 0.9
    assert (
        "--keep cannot protect text from pruthi" in audit("keywords", "--keep", "a", "--attack", "pruthi", out="b").err
    )


@given(st.lists(st.sampled_from(["a", "Not", "FILM", "too", "isn't", "4u", "", "go,", "a.com", "é"]), max_size=3))
def test_the_quick_verdict_on_a_typo_is_the_full_one(words):
    columns = {"text": " ".join(words)}
    for edit in CharacterEdits(alphabet="aot ").edits(columns, Span("text", 0, len(columns["text"]))):
        full = count_typos(columns["text"], edit.apply(columns)["text"], 1, "en") == 1
        assert is_one_typo(columns["text"], edit, "en") == full


MARKUP = ["<span>", "</span>", "&amp;", "[COL]", "[VAL]", '<a class="big link">', "<br />", "{{name}}", "<|end|>"]
MARKED = 'a <span>fine</span> day &amp; night, [COL] title [VAL] <a class="big link">charger<br />{{name}} <|end|>'


def needs_the_markup(texts):
    return [[0.1, 0.9] if all(part in text for part in MARKUP) else [0.9, 0.1] for text in texts]


def test_markup_is_found_and_prose_is_not():
    assert sorted(MARKED[start:end] for start, end in markup_spans(MARKED)) == sorted(MARKUP)
    assert not markup_spans("a <b and c> d, I <3 u >:( R&D; AT&T; [T]he [whole] film [the end] x<y {sic}")


def test_no_threat_edits_markup():
    threats = ["noise", "typos:2", "disguise:2"]
    run = textattack_probe.check(needs_the_markup, [(MARKED, 1)], threats=threats, concurrency=1)
    assert {result.state for result in run.results()} == {"held"}


def test_what_tags_enclose_is_attacked():
    def needs_the_word(texts):
        return [[0.1, 0.9] if "lovely" in text else [0.9, 0.1] for text in texts]

    rows = [("a <span>lovely</span> day", 1)]
    run = textattack_probe.check(needs_the_word, rows, threats=["noise", "typos:1", "disguise:1"], concurrency=1)
    assert {result.state for result in run.results()} == {"broken"}


@pytest.mark.parametrize("new", ["a <spian>x", "a <SPAN>x", "a <span >x", "a span>x"])
def test_every_threat_and_guarded_recipe_asks_for_the_markup(new):
    protection, columns = Protection(), ({"text": "a <span>x"}, {"text": new})
    assert (protection.holds(*columns), protection.holds_kept(*columns)) == (False, False)


def test_a_recipe_that_protects_addresses_protects_markup():
    def answer(**options):
        attack = ProbeChar.build(lambda texts: [int("[COLUMN]" in text) for text in texts], **options)
        return attack.attack("[COLUMN] title", 1).perturbed_result.output

    assert (answer(), answer(keep="other")) == (0, 1)


@given(st.lists(st.sampled_from(["<b>", "&amp;", "[Q]", "[COL]", "film", " ", '<a b="to">']), max_size=3))
def test_the_quick_verdict_on_a_typo_keeps_markup(pieces):
    columns = {"text": "".join(pieces)}
    for edit in CharacterEdits(alphabet="at ").edits(columns, Span("text", 0, len(columns["text"]))):
        full = count_typos(columns["text"], edit.apply(columns)["text"], 1, "en") == 1
        assert is_one_typo(columns["text"], edit, "en") == full
