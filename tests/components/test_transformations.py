import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from textattack_probe.language.morphology import is_real_word
from textattack_probe.text.attacked import new_text
from textattack_probe.text.spans import graphemes
from textattack_probe.transformations import MaskedWordSwap, Typos


def results(transformation, text, indices=None):
    return [one.text for one in transformation(new_text({"text": text}), indices_to_modify=indices)]


@pytest.mark.parametrize(
    ("options", "word", "typos"),
    [
        ({"kinds": "swap"}, "great", {"gerat", "graet"}),
        ({"kinds": "delete"}, "great", {"geat", "grat", "gret"}),
        ({"kinds": "keyboard"}, "OZ4S", {"OX4S", "OA4S", "OS4S"}),
        ({"kinds": "keyboard", "keyboard": "qwertz"}, "oz4s", {"ot4s", "ou4s", "og4s", "oh4s"}),
        ({"kinds": "insert"}, "фото", {"фоото", "фотто", "фотоо"}),
        ({}, "bad", set()),
        ({}, "20,000", set()),
    ],
)
def test_each_kind_of_typo(options, word, typos):
    assert set(results(Typos(**options), word)) == typos


@given(st.lists(st.sampled_from(["a", "B", "ü", "u\u0308", "ß", "च्छी", "İ"]), min_size=4, max_size=12))
def test_a_typo_is_one_edit_inside_the_word(letters):
    for typo in map(graphemes, results(Typos(), "".join(letters))):
        assert OSA.distance(typo, letters) == 1
        assert (typo[0], typo[-1]) == (letters[0], letters[-1])


@pytest.mark.parametrize("word", ["Donaudampfschifffahrtsgesellschaft", "abcde" * 1000], ids=["compound", "5000"])
def test_long_words_get_bounded_candidates(word):
    assert len(results(Typos(), word)) == 64
    assert len(results(Typos(max_candidates=None), word)) < 3000


def test_typos_depend_on_the_seed_alone():
    assert (
        results(Typos(seed=1), "wonderful")
        == results(Typos(seed=1), "wonderful")
        != results(Typos(seed=2), "wonderful")
    )


@pytest.fixture(scope="module")
def swap():
    return MaskedWordSwap()


@pytest.mark.slow
def test_swaps_are_whole_words_in_the_original_s_case(swap):
    words = [text.split()[3] for text in results(swap, "It was a GREAT film [MASK] .", [3])]
    assert len(words) > 20
    assert all(word.isalpha() and word.isupper() and is_real_word(word, "en") and word != "GREAT" for word in words)


@pytest.mark.slow
def test_swaps_are_inflected_to_fit(swap, monkeypatch):
    monkeypatch.setattr(swap._masked_lm, "fill", lambda *_, **__: [["adore", "likes", "loves", "the"]])
    assert results(swap, "She loved the film", [1]) == ["She adored the film", "She liked the film"]


@pytest.mark.slow
def test_a_batch_of_gaps_gives_the_words_that_each_gives_alone(swap):
    text = "The young cast lifts every scene"
    together = results(swap, text, [1, 2, 5])
    assert together == [one for index in (1, 2, 5) for one in results(MaskedWordSwap(), text, [index])]


@pytest.mark.slow
def test_german_swaps():
    words = [text.split()[1] for text in results(MaskedWordSwap(language="de"), "Der Film war sehr gut .", [1])]
    assert len(words) > 10
    assert all(word.istitle() and is_real_word(word, "de") for word in words)
