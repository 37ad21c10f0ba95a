import pytest

from textattack_probe import ProbeError
from textattack_probe.constraints import (
    AnswerPreserved,
    ContentWordsOnly,
    EditBudget,
    MeaningGuard,
    ProtectedColumns,
    SamePartOfSpeech,
    SentenceSimilarity,
)
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import new_text


def allows(constraint, old, new):
    return constraint(new_text({"text": new}), new_text({"text": old}))


@pytest.mark.parametrize(
    ("limit", "allowed"),
    [
        ({"max_words": 2}, True),
        ({"max_words": 1}, False),
        ({"max_percent": 0.4}, True),
        ({"max_percent": 0.39}, False),
        ({"max_char_edits": 3}, True),
        ({"max_char_edits": 2}, False),
    ],
)
def test_budgets(limit, allowed):
    assert allows(EditBudget(**limit), "a great and long film", "a graet and lng film") is allowed


def test_content_words():
    assert ContentWordsOnly()(new_text({"text": "The film DON’T 42 shine"}), None) == {1, 5}
    assert ContentWordsOnly("de")(new_text({"text": "Der Film ist nicht gut"}), None) == {1, 4}


def test_protected_columns():
    pair = new_text({"premise": "It rains", "hypothesis": "I swim"})
    assert ProtectedColumns("premise")(pair, None) == {2, 3}
    with pytest.raises(ProbeError, match="'premis': the example has premise, hypothesis"):
        ProtectedColumns(["premis"])(pair, None)


def test_part_of_speech():
    assert allows(SamePartOfSpeech(), "it was a great film", "it was a wonderful film")
    assert not allows(SamePartOfSpeech(), "it was a great film", "it was a horror film")
    assert not allows(SamePartOfSpeech("de"), "Der Film war gut", "Der Film war Kunst")


@pytest.mark.slow
def test_similarity_looks_at_the_window_around_the_change():
    tail = " and then we all went home" * 30
    assert allows(SentenceSimilarity(), "a great film" + tail, "a great movie" + tail)
    assert not allows(SentenceSimilarity(), "a great film" + tail, "a chemical spill" + tail)


@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        ("the ending is unthinkable", "the ending is imaginable", False),
        ("a great film", "a terrible film", False),
        ("it is not good", "it is hot good", False),
        ("it isn't good", "it is good", False),
        ("I never liked it", "I nveer liked it", False),
        ("it runs two hours", "it runs three hours", False),
        ("it costs 20 dollars", "it costs 200 dollars", False),
        ("a great film", "a greet film", False),
        ("a well-made film", "a well-mad film", False),
        ("the hero is a doctor", "the hero is a plumber", False),
        ("a great film", "a graet film", True),
        ("a great film", "a great movie", True),
    ],
)
@pytest.mark.slow
def test_the_meaning_guard(old, new, allowed):
    assert allows(MeaningGuard(), old, new) is allowed


@pytest.mark.parametrize(
    ("new", "allowed"),
    [
        ("Das ist nicht unschön", False),
        ("Das ist noch schön", False),
        ("Das ist nicht schon", False),
        ("Das ist nicht shcön", True),
    ],
)
@pytest.mark.slow
def test_the_meaning_guard_in_german(new, allowed):
    assert allows(MeaningGuard("de"), "Das ist nicht schön", new) is allowed


@pytest.mark.parametrize(
    ("sentence", "allowed"),
    [
        ("Hartley moved to the city of Chicago in 1881.", True),
        ("Tesla moved to Chicago in 1880.", False),
        ("Tesla moved to Chicago.", False),
        ("Hartley moved to Prague in 1881.", False),
        ("Edison left Boston and moved to Chicago in 1881.", False),
    ],
)
@pytest.mark.slow
def test_the_true_answer_stays_true(sentence, allowed):
    columns = {
        "question": "What city did Tesla move to in 1880?",
        "context": "Tesla moved to Prague in 1880. Edison never left Boston.",
    }
    original = new_text(columns, {"answers": Answers(["Prague"])})
    assert AnswerPreserved()(*with_transformation(columns, f"{columns['context']} {sentence}"), original) is allowed
    assert not AnswerPreserved()(*with_transformation(columns, sentence), original)


def with_transformation(columns, context):
    return [new_text({**columns, "context": context}, {"last_transformation": None})]
