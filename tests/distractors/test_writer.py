"""What the distractors say."""

import random
import re

import pytest

from textattack_probe import load_dataset
from textattack_probe.distractors.choices import either_or
from textattack_probe.distractors.figures import near_amount, near_date
from textattack_probe.distractors.proposals import is_alternative
from textattack_probe.distractors.tokens import read_tokens, render
from textattack_probe.distractors.validity import differs_from, only_distracts
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.language.senses import senses
from textattack_probe.text.answers import Answers


def written(question, answer, pool="standard"):
    context = f"The records say {answer} and no more."
    sentences = DistractorWriter(pool, 5).distractors(question, context, Answers([answer], [16]))
    assert sentences
    return sentences


@pytest.mark.parametrize(
    ("kind", "gold", "pattern"),
    [
        ("money", "about $3.5 million", r"\$\d\.\d million"),
        ("distance", "1,200 miles", r"(1,\d|2,\d|\d)00 kilometres"),
        ("percent", "88%", r"\d\d%"),
        ("count", "over 40,000 ships", r"\d\d,000"),
        ("duration", "three weeks", r"[a-z]+ weeks"),
    ],
)
def test_a_fake_amount_has_a_like_size_and_a_unit(kind, gold, pattern):
    assert all(re.fullmatch(pattern, near_amount(kind, gold, "", random.Random(seed))) for seed in range(20))


def test_a_fake_date_is_written_like_the_true_one_and_is_not_in_the_future():
    dates = [near_date("date", "4 May 2015", "", random.Random(seed)) for seed in range(20)]
    assert all(re.fullmatch(r"\d\d? [A-Z][a-z]+ (19\d\d|20[01]\d|2020)", date) for date in dates)


def test_an_either_or_question_gets_the_other_option():
    frame, fake = either_or(read_tokens("Do big dogs have longer or shorter lives?"), Answers.parse("shorter"))
    assert (render(frame.left), fake.text, render(frame.right)) == ("Big dogs have.", "longer", "Lives.")


@pytest.mark.parametrize(
    ("sentence", "differs"),
    [
        ("The nurse sold the car in 1901.", True),
        ("The physician sold the car in 1901.", False),
        ("The doctor sold the vehicle in 1901.", False),
    ],
)
def test_a_synonym_or_a_vaguer_word_still_answers_the_question(sentence, differs):
    assert differs_from("When did the doctor sell the car?", sentence) == differs


@pytest.mark.slow
def test_so_does_a_noun_that_only_the_entailment_model_knows_to_be_alike():
    question, gold = "When did the company close?", Answers.parse("1850")
    verdicts = [
        only_distracts(question, "It was 1850.", f"The {noun} closed in 1901.", gold, ENGLISH.entailment_model)
        for noun in ("firm", "bridge")
    ]
    assert verdicts == [False, True]


@pytest.mark.slow
def test_a_lake_is_answered_by_a_lake():
    lake = senses("lake")[0]
    for sentence in written("What is the deepest lake in the Selby Hills?", "Lake Verrin"):
        name = re.fullmatch(r"The deepest lake in the (?!Selby)\w+ Hills is (.*)\.", sentence)[1]
        assert name.startswith("Lake ") or any(lake in sense.above() for sense in senses(name)), sentence


@pytest.mark.slow
def test_a_profession_is_plainly_put():
    for sentence in written("What profession did Marr's father want him to pursue?", "medicine"):
        assert re.fullmatch(r"The profession that \w+'s father wanted him to pursue was [a-z ]+\.", sentence)


@pytest.mark.slow
def test_a_changed_subject_can_still_decide():
    person = senses("person")[0]
    for sentence in written("In what year did students decide to occupy the office?", "1969"):
        assert person in senses(sentence.split()[0].lower())[0].above(), sentence


@pytest.mark.slow
def test_a_fixed_name_or_phrase_stays_whole():
    assert all("Supreme Court" in one for one in written("When did Marr join the Supreme Court?", "1969"))
    assert all("White blood cells" in one for one in written("Why do white blood cells leave the liver?", "to feed"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What years did Marr win the cup?", "1990 and 1991"),
        ("What type of rally was held in Selby?", "a protest rally"),
        ("What type of rally was held?", "a protest rally"),
        ("Was Marr older or younger than Lind?", "older"),
    ],
)
def test_questions_that_are_covered(question, answer):
    assert all(answer not in sentence and "?" not in sentence for sentence in written(question, answer))


@pytest.mark.slow
def test_the_alternative_answers_are_none_of_the_standard_ones():
    questions = [one for one in load_dataset("sample-questions").examples if one.texts[0].startswith("In what year")]
    assert questions
    for pool in ("standard", "diverse", "alternative"):
        sentences = [text for one in questions for text in DistractorWriter(pool, 5).distractors(*one.texts, one.truth)]
        years = [re.findall(r"\d{4}", text)[-1] for text in sentences]
        assert {is_alternative(year) for year in years} == {pool == "alternative"}
