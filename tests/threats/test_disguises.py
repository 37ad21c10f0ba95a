import unicodedata

import pytest
import textattack
from hypothesis import given
from hypothesis import strategies as st

from tests import toys
from textattack_probe import ProbeError, load_victim
from textattack_probe.attack_recipes import ProbeDisguise
from textattack_probe.constraints import EditBudget
from textattack_probe.disguises.kinds import KINDS
from textattack_probe.disguises.rules import kind_of
from textattack_probe.language.profiles import CODES, get_language
from textattack_probe.runtime.invisible import revealed
from textattack_probe.search_methods import DisguiseSearch
from textattack_probe.text.attacked import new_text
from textattack_probe.threats import threat_named
from textattack_probe.transformations import Disguise


def admits(old, new, threat="disguise:2", **options):
    return threat_named(threat, "detection", **options).admits({"text": old}, {"text": new})


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        ("pr1z3", "leetspeak"),
        ("PR!ZE", "leetspeak"),
        ("\u0440riz\u0435", "look-alikes"),
        ("prízé", "accents"),
        ("𝐩𝐫𝐢𝐳𝐞", "styled"),
        ("ｐｒｉｚｅ", "styled"),
        ("priiiiZE", "stretched"),
        ("p r i z e", "spaced"),
        ("p.r.i.z.e", "spaced"),
        ("pr*ze", "masked"),
        ("pRiZe", "case"),
        ("prze", "sound-alike"),
        ("pr\u200bize", "invisible"),
        ("pr\U000e0061ize", "tags"),
        ("xprize", "prefix"),
    ],
)
def test_each_kind_is_known(written, kind):
    assert kind_of("prize", written, "en") == kind
    assert admits("your prize, today", f"your {written}, today", "disguise:1")


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("loser", "looser"),  # another word
        ("rain", "brain"),
        ("brand", "brnd "),
        ("shoot", "shot"),
        ("therapist", "the rapist"),
        ("cell", "c*ll"),  # read as `call`
        ("prize", "p***e"),  # too much
        ("toast", "70457"),
        ("prize", "p" + "r" * 7 + "i" * 7 + "ze"),
        ("prize", "p.r-i z_e"),
        ("prize", "pirze"),  # a typo
        ("never", "n3ver"),
        ("seven", "s3ven"),
        ("150ppm", "150ppmm"),
    ],
)
def test_what_a_reader_could_get_wrong_is_refused(word, written):
    assert kind_of(word, written, "en") is None


def test_the_threat_counts_words_and_allows_nothing_else():
    old = "claim your free prize, claim it"
    assert admits(old, "cla1m your f r e e prize, claim it")
    assert admits(old, "claim your free prize, claimmm ittt")
    assert not admits(old, "cla1m your fr33 pr1ze, claim it")
    assert not admits(old, "cla1m your free prize claim it")
    assert not admits(old, "cla1m your free prize, claim it now")
    pair = threat_named("disguise:1", "classification")
    assert not pair.admits({"a": "prize", "b": "prize"}, {"a": "pr1ze", "b": "pr1ze"})


@given(st.sampled_from(CODES), st.integers(0, 99), st.data())
def test_whatever_is_written_is_admitted_in_every_language(language, seed, data):
    text = data.draw(st.sampled_from(get_language(language).padding))
    candidates = Disguise(language=language, seed=seed, max_candidates=14)(new_text({"text": text}))
    assert [one.text for one in candidates if not admits(text, one.text, "disguise:1", language=language)] == []


def test_a_word_gets_every_kind():
    written = Disguise(max_candidates=len(KINDS))._get_replacement_words("winner")
    assert [kind_of("winner", one, "en") for one in written] == list(KINDS)


def test_a_word_inside_quotes_and_stars_is_reached():
    texts = [one.text for one in Disguise(kinds="leetspeak")(new_text({"text": "*'win'*"}))]
    assert sorted(texts) == ["*'w!n'*", "*'w1n'*", "*'w¡n'*"]


def test_it_works_in_a_stock_attack_and_a_stock_augmenter():
    goal = textattack.goal_functions.UntargetedClassification(load_victim(toys.keywords))
    search = textattack.search_methods.GreedyWordSwapWIR("delete")
    result = textattack.Attack(goal, [], Disguise(kinds=["spaced"]), search).attack("a great film", 1)
    assert "".join(filter(str.isalpha, result.perturbed_text())) == "agreatfilm"
    assert result.perturbed_result.output == 0
    (augmented,) = textattack.augmentation.Augmenter(Disguise(kinds="styled")).augment("prize")
    assert augmented != "prize" == unicodedata.normalize("NFKC", augmented)


def blind_to_masks_alone(texts):
    """Knows a good word in any disguise but a mask."""
    spans = [[text[a:b] for a in range(len(text)) for b in range(a + 4, min(a + 20, len(text) + 1))] for text in texts]
    seen = [
        {w for w in ("lovely", "superb") for s in own if s == w or kind_of(w, s, "en") not in (None, "masked")}
        for own in spans
    ]
    return toys.keywords([" ".join(words) for words in seen])


def test_the_search_finds_the_one_kind_that_works_and_says_which():
    result = ProbeDisguise.build(blind_to_masks_alone).attack("lovely and superb", 1)
    assert result.perturbed_text().count("*") == 2
    assert [kind for kind, one in result.search.by_kind.items() if one.output == 0] == ["masked"]


def test_a_word_that_was_not_needed_is_put_back():
    result = ProbeDisguise.build(toys.keywords, max_words=3).attack("this great film today", 1)
    assert result.perturbed_text().startswith("this ") and result.perturbed_text().endswith(" film today")


def test_without_scores_it_still_finds_two_words_among_many():
    text = "we watched one great film and later another lovely film"
    result = ProbeDisguise.build(toys.numbers_only).attack(text, 1)
    assert result.perturbed_result.output == 0


def test_the_search_obeys_a_stricter_constraint():
    goal = ProbeDisguise.build(toys.keywords).goal_function
    attack = textattack.Attack(goal, [EditBudget(max_words=1)], Disguise(kinds="accents"), DisguiseSearch(max_words=2))
    assert type(attack.attack("great and lovely", 1)).__name__ == "FailedAttackResult"
    assert type(attack.attack("great and plain", 1)).__name__ == "SuccessfulAttackResult"


def test_an_unknown_kind_lists_the_known_ones():
    with pytest.raises(ProbeError, match="leetspeak, look-alikes"):
        Disguise(kinds=["leet"])


def test_invisible_characters_are_shown_but_not_those_that_a_script_needs():
    assert revealed("a\u200bb\U000e0061c\u00ad\u200d\u202e") == "a⟨U+200B⟩b⟨U+E0061⟩c⟨U+00AD⟩⟨U+200D⟩⟨U+202E⟩"
    for text in ("👩\u200d💻 ❤\ufe0f", "می\u200cروم", "क्\u200dष"):
        assert revealed(text) == text


def test_a_result_prints_them_and_a_file_gets_the_text_itself():
    result = ProbeDisguise.build(toys.keywords, kinds="tags").attack("great", 1)
    assert "⟨U+E00" in result.__str__(color_method="ansi") and "⟨U+E00" in result._repr_html_()
    assert "⟨" not in result.diff_color("file")[1] + result.perturbed_text()
