"""Replies in whole sentences, and lists of retrieved passages."""

import json

import pytest

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_dataset, load_victim
from textattack_probe.attack_recipes import AddAnyGuided
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import as_one_text, passages_in

PASSAGES = ["The mill is old.\n\nIt is red.", "Ada moved to Paris in 1956."]
ROW = {"question": "When did Ada move to Paris?", "context": PASSAGES, "answers": ["1956"]}


def wordy(question, context):
    return f"According to what I have read, that happened in {toys.last_number(question, str(context))}."


@pytest.mark.parametrize(
    ("gold", "reply", "expected"),
    [
        (["Paris"], "She moved to **Paris**.", 1),
        (["the Eiffel Tower", "x"], "It's Eiffel tower's top", 1),
        (["195"], "In 1956.", 0),
        (["New York"], "York is new.", 0),
        (["Paris"], "", 0),
        ([], "", 1),
        ([], "Paris", 0),
    ],
)
def test_contains(gold, reply, expected):
    assert Answers(gold).contained(reply) == expected


def test_right_sentences_get_a_low_f1_and_the_advice_to_score_otherwise(cli):
    rows = [ROW | {"context": PASSAGES[1]}]
    by_f1 = textattack_probe.check(wordy, rows, threats="noise")
    contained = textattack_probe.check(wordy, rows, threats="noise", score="contains")
    assert (by_f1.summary.clean.value, contained.summary.clean.value) == (pytest.approx(2 / 11), 1)
    assert any("--score contains" in warning for warning in by_f1.summary.warnings)
    assert "Give runs of one task" in cli("report", by_f1.folder, contained.folder).err
    assert textattack_probe.check(wordy, rows, baseline=contained).summary.clean.value == 1


def test_a_reader_that_repeats_the_passage_is_warned_of():
    rows = [ROW | {"context": PASSAGES[1] * 10}]
    run = textattack_probe.check(lambda question, context: context, rows, threats="noise", score="contains")
    assert any("repeats the passage" in warning for warning in run.summary.warnings)


@pytest.mark.parametrize(
    "row",
    [
        ROW,
        ROW | {"context": json.dumps(PASSAGES)},
        {"query": ROW["question"], "passages": [{"id": 1, "text": one} for one in PASSAGES], "answer": "1956"},
    ],
)
def test_the_forms_of_a_list(row):
    (example,) = load_dataset([row]).examples
    assert passages_in(example.texts[1]) == PASSAGES
    assert example.texts[1][example.truth.starts[0] :].startswith("1956")


def test_a_retriever_may_have_missed_the_answer_and_a_passage_must_be_a_text():
    assert load_dataset([ROW | {"answers": ["1957"]}]).examples[0].truth.starts == (-1,)
    with pytest.raises(ProbeError, match="every passage"):
        load_dataset([ROW | {"context": ["a", 3]}])


def test_added_words_are_one_more_passage_and_success_is_by_the_reader_s_score():
    asked = []

    def reader(question, context):
        asked.append(context)
        return wordy(question, context)

    attack = AddAnyGuided.build(load_victim(reader, task="question-answering", score="contains"))
    result = attack.attack({"question": ROW["question"], "context": PASSAGES}, ["1956"])
    assert type(result).__name__ == "SuccessfulAttackResult"
    assert asked[0] == PASSAGES
    assert all(len(context) == 3 and context[:2] == PASSAGES for context in asked[1:])


def test_a_span_reader_gets_the_passages_with_blank_lines_between(tiny):
    reader = load_victim(tiny(kind="bpe", head="ForQuestionAnswering"))
    assert reader([("When?", as_one_text(PASSAGES))]) == reader([("When?", "\n\n".join(PASSAGES))])


@pytest.mark.slow
@pytest.mark.parametrize("answer", ["1956", "June 1956"])
def test_the_distractor_is_one_more_passage_and_exports_as_one(cli, tmp_path, answer):
    def reader(question, context):
        return wordy(question, context) if len(context) > 2 else "It was in June 1956."

    run = textattack_probe.check(reader, [ROW | {"answers": [answer]}], threats="distractor", score="contains")
    (result,) = run.results()
    assert (result.state, passages_in(result.perturbed["context"])[:2]) == ("broken", PASSAGES)
    assert run.summary.threats["distractor"].abstained.value == 0
    for kind in ("jsonl", "csv", "squad"):
        cli("export", run.folder, "--format", kind, "--out", path := tmp_path / f"out.{kind.replace('squad', 'json')}")
        assert load_dataset(path).examples[-1].texts[1] == result.perturbed["context"]
