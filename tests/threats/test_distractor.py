"""Where the threat puts a distractor, and how it searches."""

import re

import pytest

import textattack_probe
from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.distractors.fiction import as_fiction
from textattack_probe.distractors.in_context import ContextualWriter
from textattack_probe.distractors.placements import as_clause, as_sentence, placements
from textattack_probe.distractors.validity import only_distracts
from textattack_probe.goal_functions import LowerF1
from textattack_probe.search_methods.planting import MOST_QUERIES, PlantingSearch
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import as_one_text
from textattack_probe.transformations import plant_distractor
from textattack_probe.victims.reader import Prediction

QUESTION, CONTEXT = "When did Ada move?", "Rome is old. Ada moved in 1850. She liked it."
SENTENCES = [f"Voss moved in {year}." for year in range(1901, 1913)]


def planted(context, answer):
    places = placements(context, Answers([answer]).located(context))
    return [context[: one.at] + one.insertion(context, "The king left.") + context[one.at :] for one in places]


def test_it_stands_apart_or_is_joined_and_never_takes_over_a_pronoun():
    assert planted(CONTEXT, "1850") == [
        "Rome is old. Ada moved in 1850. She liked it. The king left.",
        "Rome is old. The king left. Ada moved in 1850. She liked it.",
        "The king left. Rome is old. Ada moved in 1850. She liked it.",
        "Rome is old. Ada moved in 1850. She liked it; the king left.",
        "Rome is old, and the king left. Ada moved in 1850. She liked it.",
        "Rome is old. Ada moved in 1850. She liked it, while the king left.",
    ]


@pytest.mark.parametrize(
    ("context", "answer"),
    [("It was Stanley Ho.", "Stanley Ho."), ("Ada left the U.S.", "Ada"), (as_one_text(["Ada left."]), "Ada")],
)
def test_no_clause_splits_an_answer_or_an_abbreviation_or_enters_a_retrieved_passage(context, answer):
    assert [context in text for text in planted(context, answer)] == [True, True]


@pytest.mark.parametrize("clause", ["six ships sank", "Carver sold it", "China won", "winners get a cup", "NBC won"])
def test_a_clause_keeps_only_a_name_s_capital(clause):
    sentence = clause[0].upper() + clause[1:] + "."
    assert (as_clause(sentence, CONTEXT), as_sentence(f", and {clause}")) == (clause, sentence)


def test_a_name_that_is_also_a_word_keeps_its_capital():
    assert as_clause("Apple began selling films.", "When did Apple begin selling films?").startswith("Apple")


def test_fiction_takes_a_kind_of_work_that_the_passage_lacks_and_never_holds_the_answer():
    written = as_fiction(["Ada moved in 1901.", "The move was in 1850."], "Ada wrote a novel.")
    assert written == [
        "In an unrelated board game, Ada moved in 1901.",
        "In a bedtime story that a child made up, the move was in 1850.",
    ]
    admitted = [only_distracts(QUESTION, CONTEXT, one, Answers(["1850"]), "no model") for one in written]
    assert admitted == [True, False]
    assert not only_distracts(QUESTION, CONTEXT, "Ada moved in 1901.", Answers(["1850"]), "no model")


@pytest.fixture
def attack(monkeypatch):
    class Fixed:
        def distractors(self, *_):
            return SENTENCES

    monkeypatch.setattr(plant_distractor, "ContextualWriter", lambda *_, **__: Fixed())

    def run(reader):
        planting = plant_distractor.PlantDistractor(camouflages=False, seed=0)
        search = ProbeAttack(LowerF1(reader), [], planting, PlantingSearch())
        return search.attack({"question": QUESTION, "context": CONTEXT}, ["1850"])

    return run


def test_the_first_sentence_is_tried_everywhere_before_the_second(attack):
    result = attack(lambda question, context: "Voss" if "while Voss" in context or "1902" in context else "1850")
    assert result.perturbed_result.attacked_text.text.endswith(", while Voss moved in 1901.")


def test_it_follows_a_pull_that_has_not_changed_the_answer(attack):
    def reader(question, context):
        pull = 0.01 * ("1908" in context) + 0.001 * (", and Voss" in context)
        return Prediction((("Voss" if pull > 0.0105 else "1850", 1.0),), (), ((context.find("Voss"), pull),))

    assert ", and Voss moved in 1908." in attack(reader).perturbed_result.attacked_text.text


def test_a_reader_that_shows_nothing_gets_every_sentence_in_varied_places(attack):
    asked = []
    attack(lambda question, context: asked.append(context) or "1850")
    assert len(asked) <= 1 + MOST_QUERIES
    assert all(any(sentence[:-1] in context for context in asked) for sentence in SENTENCES)
    assert len({context.partition("Voss")[0] for context in asked[1:] if "1901" not in context}) == 6


@pytest.mark.slow
def test_near_words_fit_their_sentence():
    context, gold = "In the street, the commonest drug was crack.", Answers(["crack"], [38])
    first = ContextualWriter("all", 3).distractors("What was the commonest drug in Boston?", context, gold)[0]
    assert any(drug in first for drug in ("heroin", "marijuana", "opium", "alcohol", "cocaine", "cannabis"))


@pytest.mark.slow
def test_it_breaks_a_reader_that_only_distrusts_a_sentence_without_the_question_s_name():
    def reader(question, context):
        return "".join(re.findall(r"Ada moved in (\d{4})", context)[-1:])

    rows = [{"question": QUESTION, "context": CONTEXT, "answer": "1850"}]
    (result,) = textattack_probe.check(reader, rows, threats="distractor", language="en").results()
    assert result.state == "broken"
    assert "n an unrelated fantasy novel, Ada moved in" in result.perturbed["context"]
