import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from textattack import Attack
from textattack.constraints import Constraint
from textattack.goal_functions import UntargetedClassification
from textattack.models.wrappers import HuggingFaceModelWrapper
from textattack.search_methods import GreedyWordSwapWIR

from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.attack_recipes import ProbeChar, ProbeWord, ProbeWordPos
from textattack_probe.goal_functions import Misclassification
from textattack_probe.rankings import RANKINGS
from textattack_probe.search_methods import AttentionRankedSearch
from textattack_probe.text.attacked import columns_of
from textattack_probe.transformations import Typos
from textattack_probe.victims import TransformerClassifier


def status(result):
    return type(result).__name__.removesuffix("AttackResult")


def perturbed(result):
    return result.perturbed_result.attacked_text.text


def test_the_important_word_is_edited_and_no_other():
    result = ProbeChar.build(toys.keywords).attack("this film looks great, honestly", np.int64(1))
    words = perturbed(result).split()
    assert status(result) == "Successful"
    assert words[:3] + words[4:] == ["this", "film", "looks", "honestly"]
    assert result.passes == result.num_queries == 1 + 4 + 8  # The text, each word left out, and one step of typos.


@pytest.mark.parametrize(
    "recipe", [ProbeChar, *(pytest.param(one, marks=pytest.mark.slow) for one in (ProbeWord, ProbeWordPos))]
)
@pytest.mark.parametrize("guarded", [False, True])
def test_every_recipe_fools_the_toy_and_survives_pickling(recipe, guarded):
    attack = pickle.loads(pickle.dumps(recipe.build(toys.keywords, preserve_meaning=guarded)))
    result = attack.attack("We both thought that it was a wonderful film about two old friends.", 1)
    assert status(result) == "Successful"
    assert toys.numbers_only([perturbed(result)]) == [0]


@pytest.mark.parametrize("ranking", RANKINGS)
def test_every_ranking_works_in_a_stock_attack_on_a_stock_wrapper(tiny, ranking):
    wrapper, text = HuggingFaceModelWrapper(*tiny()), "The young cast is wonderful and the music lifts every scene."
    attack = Attack(UntargetedClassification(wrapper), [], Typos(max_candidates=8), AttentionRankedSearch(ranking))
    result = attack.attack(text, int(wrapper([text]).argmax()))
    assert result.perturbed_result.score > result.original_result.score


def test_a_stock_gradient_search_works_on_our_victim(tiny):
    victim, text = TransformerClassifier(*tiny()), "the soup was rich and the bread arrived still warm"
    attack = Attack(Misclassification(victim), [], Typos(max_candidates=8), GreedyWordSwapWIR("gradient"))
    result = attack.attack(text, int(victim([text]).argmax()))
    assert result.perturbed_result.score > result.original_result.score


def test_a_targeted_attack_passes_other_wrong_classes_by():
    def three_classes(texts):
        table = {(True, True): [0.8, 0.1, 0.1], (False, False): [0.1, 0.1, 0.8]}
        return [table.get(("alpha" in text, "gamma" in text), [0.1, 0.7, 0.2]) for text in texts]

    victim = load_victim(three_classes, labels=["a", "b", "c"])
    attack = ProbeChar.build(victim, target_class="c", max_percent=1.0)
    assert attack.attack("alpha gamma", 0).perturbed_result.output == 2
    assert [status(attack.attack(text, label)) for text, label in [("none", 2), ("alpha", 0)]] == ["Skipped"] * 2
    assert ProbeChar.build(victim).attack("alpha gamma", 0).perturbed_result.output == 1
    with pytest.raises(ProbeError, match=r"target_class '3' is not one of the model's classes, which are 0 \(a\)"):
        ProbeChar.build(victim, target_class=3)


def test_a_victim_that_returns_labels_only():
    assert status(ProbeChar.build(toys.numbers_only).attack("it is great and so lovely", 1)) == "Successful"
    with pytest.raises(ProbeError, match=r"white-box.*leave-one-out"):
        ProbeChar.build(toys.numbers_only, ranking="attention")


def test_labels_are_matched_by_name_not_by_sorted_order(tmp_path):
    (tmp_path / "data.csv").write_text("\ufefftext,label\na great film,POS\nan awful film,neg\n")
    backwards = load_victim(lambda texts: [row[::-1] for row in toys.keywords(texts)], labels=["POSITIVE", "NEGATIVE"])
    results = [ProbeChar.build(backwards).attack(*row) for row in load_dataset(tmp_path / "data.csv")[:]]
    assert list(map(status, results)) == ["Successful", "Failed"]


def test_a_spent_budget_returns_the_best_attempt():
    attack = ProbeChar.build(toys.keywords, ranking="random", max_percent=1.0)
    attack.goal_function.query_budget = 5
    result = attack.attack("great lovely superb", 1)
    assert (status(result), result.num_queries) == ("Failed", 5)
    assert result.perturbed_result.score > result.original_result.score


@given(
    st.lists(st.sampled_from(["great", "lovely", "superb", "the", "cafe\u0301s", "don’t", "film"]), max_size=10),
    st.integers(0, 4),
    st.floats(0, 1),
    st.integers(0, 5),
    st.integers(1, 60),
)
def test_no_result_exceeds_its_budget(words, max_words, max_percent, max_char_edits, queries):
    attack = ProbeChar.build(toys.keywords, max_words=max_words, max_percent=max_percent, max_char_edits=max_char_edits)
    attack.goal_function.query_budget = queries
    result = attack.attack(" ".join(words), 1)
    changed = sum(old != new for old, new in zip(words, perturbed(result).split(), strict=True))
    assert changed <= min(max_words, max_percent * len(words) + 1e-9)
    assert Levenshtein.distance(" ".join(words), perturbed(result)) <= max_char_edits
    assert result.num_queries <= queries


@pytest.mark.parametrize("premise", ["A great show", ""])
def test_a_protected_column_never_changes(premise):
    result = ProbeChar.build(toys.keywords, protect="premise").attack(
        {"premise": premise, "hypothesis": "I find it lovely"}, 1
    )
    columns = columns_of(result.perturbed_result.attacked_text)
    assert columns["premise"] == premise
    assert columns["hypothesis"].startswith("I find it l")
    assert "lovely" not in columns["hypothesis"].split()


@pytest.mark.parametrize("ranking", ["attention-gradient", "leave-one-out"])
def test_no_query_is_spent_beyond_the_window(tiny, ranking):
    tail, seen = " unreachable words" * 50, []

    class Watched(TransformerClassifier):
        def __call__(self, texts):
            seen.extend(texts)
            return super().__call__(texts)

    victim, text = Watched(*tiny(window=16)), "wonderful music " + "the " * 14 + tail
    result = ProbeChar.build(victim, ranking=ranking).attack(text, int(victim([text]).argmax()))
    assert len(seen) > 3
    assert all(query.endswith(tail) for query in seen)
    assert result.truncated


def test_a_dear_constraint_sees_only_what_the_search_would_accept():
    class Dear(Constraint):
        expensive = True

        def _check_constraint(self, text, reference):
            checked.append(text.text)
            return len(checked) > 2

    checked = []
    attack = Attack(Misclassification(toys.keywords), [Dear(True)], Typos(), AttentionRankedSearch("random"))
    result = attack.attack("plain words around great stuff", 1)
    assert (len(checked), perturbed(result)) == (3, checked[-1])
    assert toys.numbers_only(checked) == [0, 0, 0]


def test_the_order_of_examples_does_not_matter(tiny):
    victim = TransformerClassifier(*tiny())
    rows = [(texts, int(victim([texts["text"]]).argmax())) for texts, _ in load_dataset("sample-reviews")[:5]]
    attack = ProbeChar.build(victim, ranking="random")
    forwards, backwards = ([attack.attack(*row) for row in order] for order in (rows, rows[::-1]))
    assert [(perturbed(r), r.passes) for r in forwards] == [(perturbed(r), r.passes) for r in backwards[::-1]]


def test_german_picks_its_keyboard_and_stop_words():
    attack = ProbeChar.build(lambda texts: [int("Katze" in text) for text in texts], language="de", kinds=["keyboard"])
    assert attack.transformation.keyboard == "qwertz"
    assert perturbed(attack.attack("Diese Katze wurde", 1)).split()[::2] == ["Diese", "wurde"]


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(ProbeError, match=r"ProbeWordPos has no option 'budget'. Its options are: ranking"):
        ProbeWordPos.build(toys.keywords, budget=3)
