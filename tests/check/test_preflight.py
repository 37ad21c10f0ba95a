"""A model that is misread or miswired gets no verdict and no passed gate."""

import json

import pytest

import textattack_probe
from tests import toys

ROWS = [(f"{word} film {n}", int(word == "great")) for n in range(25) for word in ("great", "dull")]


def swapped(texts):
    return [row[::-1] for row in toys.keywords(texts)]


def leaning(texts):
    return [[0.3 * row[0], 1 - 0.3 * row[0]] for row in toys.keywords(texts)]


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (swapped, {}, "The labels are probably swapped"),
        (swapped, {"detect": 1}, "The labels are probably swapped"),
        (leaning, {}, "The model's answers are probably misread"),
        (leaning, {"detect": 1}, "The threshold is probably too low"),
        (toys.always_positive, {"unlabelled": True}, "The model probably does not get the text"),
    ],
)
def test_a_doubted_model_is_not_attacked_and_passes_no_gate(model, options, cause):
    asked = set()

    def watched(texts):
        asked.update(texts)
        return model(texts)

    run = textattack_probe.check(watched, ROWS, threats="typos:1", fail_under=0, **options)
    assert (run.verdict, run.summary.gate[-1].message.startswith(cause)) == ("inconclusive", True)
    assert f"No verdict. {cause}" in repr(run)
    assert len(asked - {text for text, _ in ROWS}) <= 16
    assert run.summary.threats["typos:1"].held == 0


def test_a_doubted_model_can_still_fail_its_baseline():
    base = textattack_probe.check(toys.keywords, ROWS, threats="noise")
    assert textattack_probe.check(swapped, ROWS, baseline=base).verdict == "failed"


@pytest.mark.parametrize(
    ("model", "rows", "options"),
    [
        (toys.numbers_only, [row for row in ROWS if row[1]], {}),
        (lambda texts: [int(text == "great film 24") for text in texts], ROWS, {}),
        (lambda texts: [int(not text.startswith("dull film 2")) for text in texts], ROWS, {"detect": 1}),
    ],
    ids=["one class", "one other answer", "many false alarms"],
)
def test_a_model_that_is_only_poor_gets_its_verdict(model, rows, options):
    assert textattack_probe.check(model, rows, threats="noise", fail_under=0.2, **options).verdict == "passed"


def test_a_pair_s_ignored_text_is_no_evidence():
    rows = [(text, "the second text", label) for text, label in ROWS[:10]]
    run = textattack_probe.check(
        lambda pairs: toys.keywords([a for a, _ in pairs]), rows, threats="noise", fail_under=0.6
    )
    assert (run.verdict, run.summary.threats["noise"].held) == ("inconclusive", 0)
    both = [(f"great {n}", f"bad bad {n}", 0) for n in range(3)] + [(f"great {n}", "film", 1) for n in range(3)]
    assert textattack_probe.check(toys.keywords, both, threats="noise").summary.threats["noise"].undecided == 0


def test_a_model_whose_batches_are_wrong_gets_the_single_texts_scores(cli, tmp_path):
    right = textattack_probe.check(toys.keywords, ROWS[:8], threats="typos:1")
    run = textattack_probe.check(lambda texts: toys.keywords(sorted(texts)), ROWS[:8], threats="typos:1", out=tmp_path)
    assert run.summary.threats == right.summary.threats
    assert json.loads((tmp_path / "run.json").read_text())["decision"]["answer_form"]["one_at_a_time"]
    assert "The model's answers are read as " in cli("report", tmp_path).out


def test_a_defended_folder_keeps_how_its_function_is_read(cli, reviews, tmp_path):
    (tmp_path / "small.py").write_text("def logits(texts): return [[0.1, 0.7 if 'great' in t else 0.0] for t in texts]")
    model, out = f"{tmp_path}/small.py:logits", tmp_path / "out"
    assert cli("defend", "explicit", model, reviews, "--out", out).status == 2
    assert cli("defend", "explicit", model, reviews, "--out", out, "--answers", "logits").status == 0
    assert cli("check", out, reviews, "--trust-code", "--threat", "noise", "--out", tmp_path / "run").status == 0


def test_a_reader_that_returns_its_passage_and_a_detector_without_false_alarms_pass_no_gate():
    rows = [{"question": f"Which is {n}?", "context": f"It is number {n}.", "answers": [f"{n}"]} for n in range(6)]
    echo = textattack_probe.check(
        lambda _, context: context, rows, score="contains", threats="noise", fail_under="clean=0.5"
    )
    assert (echo.verdict, "returns its input" in repr(echo)) == ("inconclusive", True)

    def holed(texts):
        return [[float("nan")] * 2 if "dull film" in text else toys.keywords([text])[0] for text in texts]

    summary = textattack_probe.check(holed, ROWS, detect=1, threats="noise", fail_under=0.5).summary
    assert (summary.verdict, summary.gate[-1].message) == (
        "inconclusive",
        "The model gives no answer on 25 of the 25 harmless rows.",
    )
