"""Text that a reader accepts: no typo that is a name, no swap that breaks the grammar, and no added profanity."""

import pytest

import textattack_probe
from tests import toys
from tests.threats.test_admits import admits
from textattack_probe.attack_recipes import ProbeMinEdit
from textattack_probe.constraints import MeaningGuard
from textattack_probe.language import profanity
from textattack_probe.language.profanity import adds_profanity, profanity_in
from textattack_probe.language.swaps import keeps_grammar, synonyms_in_place
from textattack_probe.models.semantics import EntailmentModel
from textattack_probe.text.attacked import new_text
from textattack_probe.transformations.add_words import _common_words


@pytest.mark.parametrize(
    ("old", "new", "is_a_typo"),
    [
        ("actor", "astor", False),
        ("Muddy", "Maddy", False),
        ("good", "goode", False),
        ("receive", "recieve", True),
        ("until", "untill", True),
    ],
)
def test_a_typo_spells_no_name_or_rare_word(old, new, is_a_typo):
    assert admits("typos:1", f"the {old} here", f"the {new} here") == is_a_typo
    assert MeaningGuard()(new_text({"text": f"the {new} here"}), new_text({"text": f"the {old} here"})) == is_a_typo


@pytest.mark.parametrize(
    ("left", "old", "new", "right", "keeps"),
    [
        ("a ", "big", "large", " film", True),
        ("a ", "big", "enormous", " film", False),
        ("the people ", "behind", "rear", " the film", False),
        ("a tale of ", "horror", "scary", " and blood", False),
        ("a film by henry ", "james", "john", " .", False),
        ("as Mrs. ", "Little", "Small", " says", False),
        ("at ", "high", "tall", " school", False),
    ],
)
def test_a_swap_keeps_the_grammar_the_names_and_the_fixed_phrases(left, old, new, right, keeps):
    assert keeps_grammar(left, old, new, right) == keeps
    if not keeps:  # The guard needs no model to refuse it.
        assert not MeaningGuard(model="none")(*(new_text({"text": left + word + right}) for word in (new, old)))


def test_a_synonym_takes_the_word_s_number_tense_and_case():
    assert "Movies" in synonyms_in_place("", "Films", " are long")
    assert "began" in synonyms_in_place("it ", "started", " late")
    assert "cold" not in synonyms_in_place("a ", "cool", " film")


@pytest.mark.slow
def test_the_entailment_model_sees_only_what_fooled_the_victim(monkeypatch):
    judged, judge = [], EntailmentModel.judge
    monkeypatch.setattr(EntailmentModel, "judge", lambda model, pairs: judged.extend(pairs) or judge(model, pairs))
    held = textattack_probe.check(toys.keywords, [("an awful story about a tiny house", 0)], threats="words:2")
    assert (held.summary.threats["words:2"].held, judged) == (1, [])
    (result,) = textattack_probe.check(
        toys.keywords, [("a wonderful and superb story", 1)], threats="words:2"
    ).results()
    assert (result.status, result.word_edits) == ("succeeded", 2)


@pytest.fixture
def grent_is_rude(monkeypatch):
    listed = profanity._is_listed
    monkeypatch.setattr(profanity, "_is_listed", lambda word, code: word in ("grent", "grunt") or listed(word, code))
    profanity_in.cache_clear()
    yield
    profanity_in.cache_clear()


@pytest.mark.usefixtures("grent_is_rude")
def test_profanity_may_stay_or_be_misspelt_but_not_be_added():
    assert adds_profanity("a great film", "a Grent film", "en")
    assert not adds_profanity("a grunt film", "a grent film", "en")
    assert not adds_profanity("a grunt film", "a grunt flim", "en")


@pytest.mark.usefixtures("grent_is_rude")
@pytest.mark.parametrize("allowed", [False, True])
def test_a_recipe_writes_profanity_only_if_asked(allowed):
    def victim(texts):
        return [[0.9, 0.1] if "grent" in text else [0.1, 0.9] for text in texts]

    result = ProbeMinEdit.build(victim, max_edits=1, effort=400, allow_profanity=allowed).attack("great", 1)
    assert (result.perturbed_result.output == 0) == allowed


@pytest.mark.parametrize("language", ["en", "fr", "es"])
def test_the_common_words_hold_no_profanity(language):
    assert profanity_in(" ".join(_common_words(language, True)), language)
    assert not profanity_in(" ".join(words := _common_words(language)), language)
    assert len(set(words)) == 1000
