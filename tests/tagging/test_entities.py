"""Spans follow the edits, and an entity is found only if all of it is covered."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textattack_probe.tasks import TASKS
from textattack_probe.tasks.tagging.entities import Entities, Entity
from textattack_probe.tasks.tagging.names import COUNTRIES, with_names_from
from textattack_probe.tasks.tagging.type_names import is_same_type
from textattack_probe.text.protection import Protection

TASK = TASKS["tagging"]
TEXT = "We met Anna Voß in Bern."
GOLD = Entities(TEXT, [Entity(7, 15, "person"), Entity(19, 23, "location")])


def answer(text, *spans):
    found = (Entity(at := text.index(words), at + len(words), label) for words, label in spans)
    return Entities(text, found).as_dict()


@pytest.mark.parametrize(
    ("edited", "entities"),
    [
        ("WE MET ANNA VOSS IN BERN.", ["ANNA VOSS", "BERN"]),
        ("We met An na Voß in Bern.", ["An na Voß", "Bern"]),
        ("We metAnna Voß in Bern", ["Anna Voß", "Bern"]),
        ("We met nna Voß in Bren.", ["nna Voß", "Bren"]),
        ("We met Anna Voß in eBrn.", ["Anna Voß", "eBrn"]),
        ("Hello! We met dear Anna Voß in Bern. Bye.", ["Anna Voß", "Bern"]),
        ("We met Li Wei in Strzelce Opolskie.", ["Li Wei", "Strzelce Opolskie"]),
    ],
)
def test_spans_follow_the_edits(edited, entities):
    assert [entity.read(edited) for entity in GOLD.moved(edited)] == entities


@given(st.text("aA nß.İ", max_size=30))
def test_a_moved_span_lies_in_the_new_text(edited):
    assert all(0 <= one.start <= one.end <= len(edited) for one in GOLD.moved(edited))


@pytest.mark.parametrize(
    ("spans", "recall"),
    [
        ([("Anna Voß", "PER"), ("Bern", "GPE")], 1),
        ([("Anna", "PER"), ("Voß", "PER")], 0.5),
        ([("met Anna Voß in", "PERSON")], 0.5),
        ([("Anna", "PER"), ("Ber", "LOC")], 0),
        ([("Anna Voß", "ORG")], 0),
    ],
)
def test_half_a_name_or_another_type_is_not_found(spans, recall):
    assert TASK.grade(answer(TEXT, *spans), GOLD.as_dict())[0] == recall


def test_an_entity_that_an_edit_reveals_does_not_make_up_for_one_that_it_hides():
    staked = TASK.at_stake(GOLD, answer(TEXT, ("Bern", "LOC")))
    swapped = answer(TEXT, ("Anna Voß", "PER"))
    assert (TASK.grade(swapped, staked)[0], TASK.is_wrong(swapped, staked, {}, {})) == (0, True)


def test_the_figures_show_a_span_over_everything():
    figures = TASK.figures(answer(TEXT, (TEXT, "PER")), GOLD)
    assert (figures["Spurious spans"].count, figures["Other words marked"].count) == (0, 3)
    assert (figures["Recall of person"].count, figures["Covered by any type"].count) == (1, 2)


def test_types_match_by_name():
    pairs = [("person", "PER"), ("EMAIL_ADDRESS", "email"), ("corporation", "ORG"), ("city", "country"), ("PER", "LOC")]
    assert [is_same_type(*pair) for pair in pairs] == [True, True, True, False, False]


@pytest.mark.parametrize("country", COUNTRIES)
def test_names_change_only_the_entities_and_keep_one_person_one(country):
    text = "ada told Bo that ada has Vim."
    gold = Entities(text, [Entity(0, 3, "PER"), Entity(9, 11, "PER"), Entity(17, 20, "PER"), Entity(25, 28, "product")])
    swapped = with_names_from(country, gold, 0, Protection("Bo"))
    name = gold.moved(swapped)[0].read(swapped)
    assert name.islower() and name != "ada"
    assert swapped == f"{name} told Bo that {name} has Vim."
