import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from textattack_probe import ProbeError
from textattack_probe.text.answers import Answers
from textattack_probe.text.labels import NamedLabel, match_label
from textattack_probe.text.passages import added_span, sentences
from textattack_probe.utils.spreadsheet import escape, unescape


@pytest.mark.parametrize(
    ("gold", "prediction", "f1", "exact"),
    [
        (["the Eiffel Tower"], "Eiffel tower!", 1, 1),
        (["red brick house"], "a red house", 0.8, 0),
        (["Paris", "in Paris, France"], "Paris France", 0.8, 0),
        (["Paris"], "", 0, 0),
        ([], "", 1, 1),
        ([], "Paris", 0, 0),
    ],
)
def test_squad_scores(gold, prediction, f1, exact):
    assert (Answers(gold).f1(prediction), Answers(gold).exact_match(prediction)) == (pytest.approx(f1), exact)


def test_answers_and_labels_survive_a_checkpoint():
    answers = pickle.loads(pickle.dumps(Answers(["b", "c"]).located("a b c", "q")))
    assert (answers, answers.as_dict()) == ("b", {"text": ["b", "c"], "answer_start": [2, 4]})
    assert (
        pickle.loads(pickle.dumps(NamedLabel(0, "neg", ["neg", "pos"], False))).class_in(["POSITIVE", "NEGATIVE"]) == 1
    )


def test_a_start_follows_its_own_occurrence():
    answers = Answers(["Rome"], [12]).located("Rome fell. (Rome rose.)", "q")
    assert answers.moved("Oslo won. Rome fell. (Rome rose.)").starts == (22,)
    assert answers.moved("Rome fell. (Rome rose.) Oslo won.").starts == (12,)


def test_an_answer_outside_its_context_names_the_question():
    with pytest.raises(ProbeError, match="Question q7: the gold answer 'Oslo' is not in its context"):
        Answers(["Oslo"]).located("Rome fell.", "q7")


def test_holding_an_answer_means_whole_words():
    assert Answers(["Ada"]).occur_in("It was Ada's idea.")
    assert not Answers(["Ada"]).occur_in("Adam left Canada.")


def test_sentences_do_not_end_at_abbreviations():
    assert sentences('Dr. J. Lee left the U.S. Army. "Why?" He said 3.5.') == [
        "Dr. J. Lee left the U.S. Army.",
        '"Why?"',
        "He said 3.5.",
    ]


def test_an_added_sentence_that_starts_like_the_next():
    new = "The cat sat. The cow ran. The dog ate."
    assert new[slice(*added_span("The cat sat. The dog ate.", new))] == "The cow ran. "
    assert added_span("The cat sat.", "The cow sat down.") is None


@pytest.mark.parametrize(
    ("label", "classes", "index"),
    [
        ("POS", ["NEGATIVE", "POSITIVE"], 1),
        ("1.0", ["NEGATIVE", "POSITIVE"], 1),
        ("Not_Toxic", ["toxic", "not toxic"], 1),
        ("1", ["1", "2", "3"], 0),
        ("-1", ["-1", "1"], 0),
        ("2", ["NEGATIVE", "POSITIVE"], None),
        ("spam", ["LABEL_0", "LABEL_1"], None),
    ],
)
def test_labels_match_classes(label, classes, index):
    assert match_label(label, classes) == index


@given(st.text(alphabet="'=+-@ \t\r\na", max_size=6))
def test_escaping_for_a_spreadsheet_is_undone_exactly(text):
    assert unescape(escape(text)) == text
    assert not escape(text).lstrip().startswith(tuple("=+-@"))
