import pickle

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests import toys
from textattack_probe import ProbeError, load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.defenses import ExplicitDefense
from textattack_probe.victims import TransformerClassifier

KEYWORDS = load_victim(toys.keywords, labels=["negative", "positive"])
PLAIN, CAUTIOUS = (
    ExplicitDefense(
        KEYWORDS, ["a zorbly film", "so zorbly, " + "a great film. " * 10, "a great film. " * 10], context=context
    )
    for context in (False, True)
)


@pytest.mark.parametrize(
    ("text", "corrected"),
    [
        ("A WODNERFUL, Lvoely (wonderfull) film!", "A WONDERFUL, Lovely (wonderful) film!"),
        ("a zorbyl film", "a zorbly film"),
        ("gr\u0435at gr\u200beat ｇｒｅａｔ gr3at", "great great great great"),
    ],
)
def test_typos_and_look_alikes_are_corrected(text, corrected):
    assert PLAIN.correct(text) == corrected


@pytest.mark.parametrize(
    "text",
    [
        "see https://example.org/wodnerful and wodnerful@example.org #wodnerful",
        "a greet,  lugubrious\nzorbly iPhone mp3 doesn’t",
        "Это хороший фильм 这部电影很好 यह अच्छी है 👩‍👩‍👧",
        "an atraumatic revolut, jabil and adware, 49ers power5 np.nanmean terr,ible &nbsp; <div navbr=1> a\\nnext",
        "x" * 5000,
        "",
    ],
    ids=lambda text: text[:20],
)
def test_addresses_real_words_and_other_scripts_stay(text):
    assert PLAIN.correct(text) == CAUTIOUS.correct(text) == text


def test_german():
    defense = ExplicitDefense(KEYWORDS, language="de")
    assert defense.correct("Eine große Verantowrtung für die Straße") == "Eine große Verantwortung für die Straße"


@given(st.lists(st.sampled_from(["graet", "Lvoely", "film", " ", "  ", ",", "\n", "👍🏽", "20"]), max_size=8))
def test_only_letters_change(pieces):
    text = " ".join(pieces)
    assert [c for c in PLAIN.correct(text) if not c.isalpha()] == [c for c in text if not c.isalpha()]


def test_context_abstains_on_a_typo_that_spells_a_word_and_only_if_it_matters():
    texts = ["a great film", "a graet film", "a greet film", "a lovely greet film"]
    assert PLAIN(texts).argmax(1).tolist() == [1, 1, 0, 1]
    assert CAUTIOUS(texts).argmax(1).tolist() == [1, 1, 2, 1]
    assert CAUTIOUS.labels == ["negative", "positive", "ABSTAIN"]
    assert torch.allclose(CAUTIOUS(texts).sum(1), torch.ones(4, dtype=torch.float64))


def test_an_attacker_who_knows_the_corrector_finds_a_real_word():
    result = ProbeChar.build(PLAIN, max_candidates=None).attack("such a lovely film", 1)
    assert result.perturbed_result.output == 0
    assert "lovely" not in PLAIN.correct(result.perturbed_result.attacked_text.text)


def test_wrappers_stack_and_show_the_attacker_which_word_matters(tiny):
    bare = TransformerClassifier(*tiny())
    stacked = pickle.loads(pickle.dumps(ExplicitDefense(ExplicitDefense(bare), context=True)))
    columns = {"text": "wondrful music"}
    trace, clean = stacked.trace(columns), bare.trace({"text": "wonderful music"})
    assert torch.allclose(trace.attention, clean.attention)
    assert all(token.read(columns) in "wondrful" for token in trace.tokens if token and token.start < 8)
    assert trace.tokens[-2].end == len(columns["text"])
    assert ProbeChar.build(stacked).search_method.ranking == "attention-gradient"


def test_bad_arguments():
    with pytest.raises(ProbeError, match="not one text"):
        ExplicitDefense(KEYWORDS, "a film")
    with pytest.raises(ProbeError, match="needs named classes"):
        ExplicitDefense(toys.keywords, context=True)
