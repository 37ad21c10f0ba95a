"""What counts as evidence, for a model and against it."""

import re
from pathlib import Path

import pytest

import textattack_probe
from tests import toys
from textattack_probe.tasks import TASKS


def test_copies_of_a_row_count_once():
    rows = [("a great film", 1)] * 120 + [("a dull film", 0), ("a lovely film", 1)]
    summary = textattack_probe.check(toys.keywords, rows, threats="noise", fail_under={"clean": 0.9}).summary
    assert (summary.clean.count, summary.complete, summary.verdict) == (3, True, "inconclusive")
    assert summary.clean.low < 0.5
    assert "Copies of a row count once, so the 122 rows give only 3 to test." in summary.warnings


@pytest.mark.parametrize(
    ("rows", "least", "verdict"),
    [(1, 0.99, "inconclusive"), (9, 0.9, "inconclusive"), (10, 0.9, "passed"), (100, 1, "passed"), (1, 0, "passed")],
)
def test_too_few_rows_cannot_pass(rows, least, verdict):
    data = [(f"{'great' if n % 2 else 'dull'} film {n}", n % 2) for n in range(rows)]
    assert textattack_probe.check(toys.keywords, data, threats="noise", fail_under={"clean": least}).verdict == verdict


def test_a_text_with_nothing_to_edit_is_undecided():
    threats = ["noise", "typos:1", "disguise:2", "padding:5"]
    run = textattack_probe.check(toys.keywords, [("http://a.example/x 0800", 0)], threats=threats, language="en")
    assert [result.state for result in run.results()] == ["undecided"] * 3 + ["held"]


def test_a_reader_that_ignores_its_passage_is_undecided(cli, tmp_path):
    rows = [{"question": f"When did Ada {verb}?", "context": "It was 1850.", "answers": ["1850"]} for verb in "ab"]
    run = textattack_probe.check(lambda question, context: "1850", rows, threats="word-salad", fail_under=0.1)
    assert (run.verdict, {(result.state, result.gap) for result in run.results()}) == (
        "inconclusive",
        {("undecided", "ignored")},
    )
    assert "does not depend on the context" in cli("report", run.folder).out


@pytest.mark.parametrize(
    ("gold", "answer", "wrong"),
    [
        ("Osei", "Osei's", False),
        ("Osei", "Osei’s", False),
        ("Osei's", "Osei", False),
        ("Orrin Trust", "The Kenton Trust", True),
        ("Orrin Trust", "Kenton Trust.", True),
        ("Orrin Trust", "Trust", False),
        ("Orrin Trust", "Orrin Trust and the Kenton Trust", False),
        ("Osei", "Orrin", True),
    ],
)
def test_a_reader_s_wrong_answer(gold, answer, wrong):
    original = {"question": "Who?", "context": "Osei's mill went to the Orrin Trust."}
    attacked = original | {"context": original["context"] + " A farm went to The Kenton Trust."}
    assert TASKS["question-answering"].is_wrong(answer, [gold], original, attacked) is wrong


@pytest.mark.parametrize(("attacked", "f1", "broken"), [("Osei's", 0, 0), ("Osei", 1, 0), ("planted", 0.5, 1)])
def test_the_headline_and_the_table_count_alike_and_f1_stays_squad_s(attacked, f1, broken):
    context = "The mill is Kwame Osei's." if broken else "The mill is Osei's."
    gold = "Kwame Osei" if broken else "Osei"

    def reader(question, passage):
        if context not in passage or "mill" not in question:
            return "nobody"
        added = re.findall(r"[a-z]{3,}", passage.replace(context, ""))
        if passage == context or (broken and not (added := [word for word in added if word not in context])):
            return gold
        return f"{added[0]} Osei" if broken else attacked

    rows = [{"question": "Who owns the mill?", "context": context, "answers": [gold]}]
    score = textattack_probe.check(reader, rows, threats="word-salad", language="en").summary.threats["word-salad"]
    assert (score.value, score.broken, score.changed, score.held) == (f1, broken, broken, 1 - broken)


def test_the_manual_s_workflow_uploads_no_text(tmp_path):
    def failing(texts):
        if any(len(text) > 500 or "SECRET" in text for text in texts):
            raise ValueError(f"cannot read {texts[0][-60:]} or secret")
        return toys.keywords(texts)

    rows = [(f"great secret {n}", 1) for n in range(8)] + [("dull secret", 0)]
    base = textattack_probe.check(toys.forgiving, rows, detect=1)
    run = textattack_probe.check(failing, rows, baseline=base, out=tmp_path)
    assert run.summary.errors and run.summary.window.error
    workflow = (Path(__file__).parents[2] / "docs/ci.md").read_text().partition("upload-artifact")[2]
    uploaded = re.findall(r"runs/ci(\S*)", workflow)
    assert uploaded
    assert not any("secret" in (tmp_path / name.lstrip("/")).read_text().lower() for name in uploaded)
