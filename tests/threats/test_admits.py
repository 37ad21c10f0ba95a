import pytest
from hypothesis import given
from hypothesis import strategies as st

from textattack_probe.threats import threat_named

TEXT = "The plot is not slick, but 20 actors shine at https://shop.example/win for @name"
WORDS = st.lists(st.sampled_from([*TEXT.split(), "café", "don't", "GREAT.", "well-made", "二"]), max_size=8).map(
    " ".join
)


def admits(name, old, new):
    return threat_named(name, "classification").admits({"text": old}, {"text": new})


@pytest.mark.parametrize(
    ("old", "new", "admitted"),
    [
        ("actors", "acotrs", True),
        ("actors", "actrs", True),
        ("actors", "actoxrs", True),
        ("actors", "xctors", True),
        ("actors shine", "actorsshine", True),
        ("shine", "sh ine", True),
        ("slick", "sick", False),
        ("not", "nxt", False),
        ("is not", "isnot", False),
        ("20", "2", False),
        ("20", "2x0", False),
        ("shop", "shpo", False),
        ("@name", "@nmae", False),
        ("actors", "ac#ors", False),
        ("actors", "xctorx", False),
    ],
)
def test_one_typo(old, new, admitted):
    assert admits("typos:1", TEXT, TEXT.replace(old, new)) == admitted


def test_two_typos_are_in_two_words_and_in_any_columns():
    two = TEXT.replace("actors", "acotrs").replace("plot", "plxt")
    assert [admits(name, TEXT, two) for name in ("typos:1", "typos:2")] == [False, True]
    assert not admits("typos:2", TEXT, TEXT.replace("actors", "xctorx"))
    pair, edited = {"a": "lovely", "b": "actors"}, {"a": "lovley", "b": "acotrs"}
    assert [threat_named(name, "classification").admits(pair, edited) for name in ("typos:1", "typos:2")] == [
        False,
        True,
    ]


@given(WORDS, st.integers(0, 60), st.sampled_from(["", "x", " ", "e"]), st.integers(0, 1))
def test_no_admitted_typo_touches_what_is_protected(text, at, added, removed):
    edited = text[:at] + added + text[at + removed :]
    if admits("typos:1", text, edited):
        assert admits("typos:2", text, edited)
        for token in ("not", "don't", "20", "https://shop.example/win", "@name"):
            assert edited.split().count(token) == text.split().count(token)


@given(WORDS, st.integers(0, 3))
def test_noise_is_seeded_and_keeps_addresses_and_numbers(text, seed):
    variants = threat_named("noise", "classification", seed=seed).variants({"text": text}, ["text"])
    assert variants == threat_named("noise", "classification", seed=seed).variants({"text": text}, ["text"])
    assert len({one["text"] for one in variants} - {text}) == len(variants) <= 8
    for one in variants:
        assert all(one["text"].count(kept) == text.count(kept) for kept in ("20", "https://shop.example/win", "@name"))


def test_word_salad_is_short_and_holds_no_answer():
    threat = threat_named("word-salad", "question-answering")
    original = {"question": "When did Ada move to Paris?", "context": "Ada moved to Paris in 1850."}
    added = [" Paris when 1901 Ada move", " Paris 1850", " word" * 11, " when did Ada move to"]
    verdicts = [threat.admits(original, original | {"context": original["context"] + one}, "1850") for one in added]
    assert verdicts == [True, False, False, False]


@pytest.mark.slow
def test_word_swaps_keep_the_meaning():
    text = "a big film that is never dull and occasionally funny"
    swaps = [{"big": "large"}, {"big": "small"}, {"never": "always"}, {"big": "lrage"}]
    swaps += [
        {"big": "large", "occasionally": "sometimes"},
        {"big": "large", "occasionally": "sometimes", "film": "movie"},
    ]
    verdicts = [admits("words:2", text, " ".join(one.get(word, word) for word in text.split())) for one in swaps]
    assert verdicts == [True, False, False, False, True, False]


@pytest.mark.slow
def test_a_distractor_is_one_sentence_that_does_not_answer():
    threat = threat_named("distractor", "question-answering")
    original = {"question": "When did Ada move to Paris?", "context": "Ada moved to Paris in 1850."}
    added = [" Tom moved to Rome in 1901.", " Tom moved to Rome in 1850.", " Ada moved to Paris in 1901."]
    added.append(" Tom moved to Rome in 1901. He liked it there.")
    verdicts = [threat.admits(original, original | {"context": original["context"] + one}, "1850") for one in added]
    assert verdicts == [True, False, False, False]
