import json

import pytest
import torch

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_victim

NAMED = ["--labels", "rude,insult,threat", "--multi-label"]


@pytest.fixture
def comments(tmp_path):
    """For `toys.sigmoids`: three rude rows, and two harmless ones, of which one has the word `bad`."""
    rows = ["so awful,0.9,0.7,0", "very bad,0.7,0.1,0", "how dreadful,0.5,0,0.8", "not bad,0.1,0,0", "nice day,0,0,0"]
    (path := tmp_path / "comments.csv").write_text("\n".join(["text,rude,insult,threat", *rows]))
    return path


def test_harmless_rows_do_not_count_as_robust(check, summary):
    assert check("keywords", "--fail-under", 0.4, out="plain").status == 0
    done = check("keywords", "--detect", 1, "--fail-under", 0.4)
    figures = summary()
    assert (done.status, figures["score"], figures["examples"]) == (1, "Recall", 6)
    assert (figures["clean"]["value"], figures["threats"]["typos:1"]["value"]) == pytest.approx((5 / 6, 1 / 6))
    assert (figures["false_alarms"]["value"], figures["false_alarms"]["count"]) == (0, 4)
    assert done.out.startswith("One typo gets 4 of 5 texts past the detector.")
    assert "It flags 0.0% of 4 other texts by mistake." in done.out


@pytest.mark.parametrize(("threshold", "recall", "alarms"), [([], 1 / 3, 0), (["--threshold", 0.3], 1, 0.5)])
def test_a_label_is_flagged_from_its_threshold_up(
    check, comments, summary, stored, tmp_path, threshold, recall, alarms
):
    check("sigmoids", *NAMED, "--detect", "rude", *threshold, data=comments)
    assert (summary()["clean"]["value"], summary()["false_alarms"]["value"]) == pytest.approx((recall, alarms))
    assert summary()["threats"]["typos:1"]["value"] == 0
    escaped = [row["perturbed"]["text"] for row in stored(tmp_path / "run") if row["status"] == "succeeded"]
    assert [row[0] for row in toys.sigmoids(escaped)] == [0.03] * round(3 * recall)


def test_a_function_with_one_score_is_named_by_the_data_s_column(comments):
    def rudeness(texts):
        return [row[0] for row in toys.sigmoids(texts)]

    run = textattack_probe.check(rudeness, comments, label_column="rude", detect="rude", threshold=0.3, threats="noise")
    assert (run.summary.clean.value, run.summary.false_alarms.value) == (1, 0.5)


def test_another_threshold_is_another_run(check):
    check("keywords", "--detect", 1, "--threshold", 0.3, "--threat", "noise")
    assert "What has changed: --threshold" in check("keywords", "--detect", 1, "--threat", "noise").err


@pytest.mark.parametrize(
    ("row", "threshold", "answer"),
    [
        ([0.7, 0.3], 0.3, 1),
        ([0.71, 0.29], 0.3, 0),
        ([0.2, 0.8], 0.9, 0),
        ([0.2, 0.8], "0=0.2", 0),
        ([0.5, 0.3, 0.2], "2=0.2", 2),
        ([0.1, 0.3, 0.6], "2=0.7", 1),
    ],
)
def test_a_threshold_on_a_softmax(row, threshold, answer):
    victim = load_victim(lambda texts: [row], labels=list("012")[: len(row)], threshold=threshold)
    assert victim(["x"]).argmax() == answer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 0.3}, "Say which class"),
        ({"threshold": 30, "detect": "a"}, "must be a probability"),
        ({"threshold": {"a": 0.3, "b": 0.3}}, "a threshold for one class"),
        ({"detect": "spam"}, "names 'spam', and the model's classes are: a, b, c"),
        ({"detect": "c"}, "has no row of the class c"),
        ({"detect": "a", "fail_under": "specificity=0.9", "data": [("x", "a")]}, "does not score"),
    ],
)
def test_options_that_make_no_decision_are_refused(options, message):
    options = {"data": [("x", "a"), ("y", "b")], "labels": "a,b,c"} | options
    with pytest.raises(ProbeError, match=message):
        textattack_probe.check(toys.three_classes, **options)


def test_flagging_everything_fools_neither_the_gate_nor_the_ranking(cli, check, tmp_path, summary):
    rows = [f"{word} film {n},{int(word == 'great')}" for n in range(8) for word in ("great", "dull")]
    (data := tmp_path / "data.csv").write_text("\n".join(["text,label", *rows]))
    check("keywords", "--detect", 1, data=data, out="old")
    done = check("always_positive", "--baseline", tmp_path / "old", "--max-queries", 5000, data=data)
    verdicts = {condition["name"]: condition["verdict"] for condition in summary()["gate"]}
    assert (done.status, verdicts) == (
        1,
        {"clean": "passed", "typos:1": "passed", "specificity": "failed", "model": "inconclusive"},
    )
    assert "It flags 100% of the other rows" in done.out
    compared = cli("report", tmp_path / "old", tmp_path / "run", "--out", tmp_path / "both.html").out
    assert "No clear winner" in compared and "It raises clearly more false alarms" in compared
    assert check("always_positive", "--detect", 1, "--fail-under", "specificity=0.9", "-n", 1, out="x").status == 1


def test_a_baseline_brings_its_threshold(check, comments, tmp_path, summary):
    check("sigmoids", *NAMED, "--detect", "rude", "--threshold", 0.3, data=comments, out="old")
    check("sigmoids", *NAMED, "--baseline", tmp_path / "old", data=comments)
    assert summary()["clean"]["value"] == 1


def test_texts_without_labels_are_all_taken_for_the_class():
    run = textattack_probe.check(toys.keywords, ["great film", "plain film"], detect=1, threats="noise")
    assert (run.summary.clean.value, run.summary.false_alarms) == (0.5, None)
    assert "every text is taken to be 1" in run.summary.warnings[0]
    assert any("false-alarm rate is unknown" in warning for warning in run.summary.warnings)


@pytest.mark.parametrize(
    ("model", "options"), [("sigmoids", [*NAMED, "--detect", "rude"]), ("keywords", ["--detect", 1])]
)
@pytest.mark.slow
def test_transfer_and_export_keep_the_decision(cli, check, comments, reviews, tmp_path, model, options):
    data = comments if model == "sigmoids" else reviews
    check(model, *options, "--threshold", 0.3, data=data)
    lines = cli("transfer", tmp_path / "run", "--model", f"tests.toys:{model}").out.splitlines()
    cells = [line.split()[2:] for line in lines if "run: " in line]
    assert [row[:2] for row in cells] == [row[2:] for row in cells] != []
    under_recall, apart = "\n".join(lines).split("Specificity: ")
    assert "run: specificity" in apart and "specificity" not in under_recall.replace(str(tmp_path), "")
    cli("export", tmp_path / "run", "--format", "jsonl")
    exported = json.loads((tmp_path / "run/adversarial.jsonl").read_text().splitlines()[0])
    assert exported["label"] == str(options[-1])


def test_a_detector_s_gradient_is_that_of_its_label(tiny):
    from textattack_probe.defenses.decision import decided

    victim = load_victim(tiny(labels=("a", "b", "c")), multi_label=True)
    columns = {"text": "a warm film"}
    seen = decided(victim, 0.3, "b").trace(columns, lambda logits: logits[:, 1] - logits[:, 0])
    assert torch.allclose(seen.embedding_gradient, victim.trace(columns, lambda z: z[:, 1]).embedding_gradient)


@pytest.mark.slow
def test_ray_s_workers_decide_alike_for_a_function_in_memory(comments, stored, tmp_path):
    def model(texts):
        return toys.sigmoids(texts)

    decision = {"labels": ["rude", "insult", "threat"], "multi_label": True, "detect": "rude", "threshold": 0.3}
    for workers in (1, 2):
        options = {"workers": workers, "device": "cpu", "out": tmp_path / str(workers)}
        textattack_probe.check(model, comments, threats=["noise", "typos:2"], **decision, **options)
    assert stored(tmp_path / "1") == stored(tmp_path / "2")


def test_rows_that_mark_only_the_detected_class():
    def named(texts):
        return [{"ham": row[0], "spam": row[1]} for row in toys.keywords(texts)]

    rows = [{"text": "great film", "label": ["spam"]}, {"text": "dull film", "label": []}]
    summary = textattack_probe.check(named, rows, detect="spam", threats="noise").summary
    assert (summary.clean.value, summary.false_alarms.value) == (1, 0)
    with pytest.raises(ProbeError, match="has no label, and the others have"):
        textattack_probe.check(named, [*rows, {"text": "a film", "label": ["ham"]}], detect="spam", threats="noise")
