"""An error, a limit or an untried text is never evidence, in an audit or in a check."""

import threading
import time

import pytest
import torch

import textattack_probe
from tests import toys
from textattack_probe import ProbeError
from textattack_probe.utils.timeouts import TimedOut, call_within
from textattack_probe.victims.classifier import Classifier


@pytest.fixture(params=["audit", "check"])
def command(request, summary):
    """Either command, and a reader of its score under attack."""

    def score(out="run"):
        figures = summary(out)
        return figures["worst_case"] if request.param == "audit" else figures["threats"]["typos:1"]

    return request.getfixturevalue(request.param), score


@pytest.mark.parametrize("limit", [["--max-queries", 2], ["--max-seconds", 1e-6]])
def test_a_spent_budget_is_inconclusive(command, limit):
    run, score = command
    done = run("sturdy", "--fail-under", 0.9, *limit)
    assert (done.status, "Gate inconclusive" in done.out) == (4, True)
    assert [score()[name] for name in ("value", "upper", "undecided", "count")] == [0, 0.9, 9, 10]
    assert "0.0% to 90.0%" in done.out


def test_a_gate_fails_if_even_the_high_end_does(command):
    assert command[0]("sturdy", "--fail-under", 0.95, "--max-queries", 2).status == 1


def test_text_that_the_attacks_cannot_work_on_is_inconclusive(command, tmp_path):
    run, score = command
    (data := tmp_path / "chinese.csv").write_text("text,label\n这部电影非常好看,1\n演员的表演很精彩 值得一看,1\n")
    assert run("always_positive", "--fail-under", 0.9, data=data).status == 4
    assert score()["undecided"] == 2


@pytest.mark.slow
def test_errors_are_no_successes_and_are_tried_again(command, monkeypatch, tmp_path, stored):
    run, score = command
    run("flaky", out="healthy")
    score_when_healthy = score("healthy")["value"]
    monkeypatch.setenv("TOY_FLAKY", "1")
    assert run("flaky", "--fail-under", score_when_healthy).status == 4
    assert any(row["error"] == "ConnectionError: reset by peer" for row in stored(tmp_path / "run"))
    monkeypatch.delenv("TOY_FLAKY")
    run("flaky")
    assert stored(tmp_path / "run") == stored(tmp_path / "healthy")
    assert score()["undecided"] == 0


def test_a_model_that_fails_under_every_attack(command, summary):
    run, score = command
    assert run("down_under_attack", "--fail-under", 0.5).status == 4
    assert (score()["value"], score()["upper"], summary()["clean"]["value"]) == (0, 0.9, 0.9)
    done = run("down_under_attack")
    assert (done.status, "Every attack ended in an error" in done.err) == (3, True)


def test_an_error_is_in_the_success_rate_s_denominator(audit, summary):
    audit("down_under_attack")
    rate = summary()["attacks"]["probe-char"]["success_rate"]
    assert (rate["value"], rate["count"], rate["undecided"]) == (0, 9, 9)


@pytest.mark.slow
def test_a_model_that_hangs_leaves_that_example_undecided(command, tmp_path, stored):
    run, score = command
    (data := tmp_path / "two.csv").write_text("text,label\nlovely film row three,1\ngreat film row one,1\n")
    assert run("hangs_on_row_three", "--max-seconds", 1, data=data).status == 0
    assert [row["limit"] for row in stored(tmp_path / "run")] == ["time", None]
    assert (score()["value"], score()["upper"]) == (0, 0.5)


@pytest.mark.slow
def test_a_model_that_never_answers_is_inconclusive():
    run = textattack_probe.check(
        lambda _: time.sleep(1000), [("a film", 1)], labels=["a", "b"], threats="noise", max_seconds=0.1, fail_under=0.5
    )
    assert (run.verdict, run.summary.clean.undecided) == ("inconclusive", 1)


def test_a_time_limit_holds_outside_the_main_thread_too():
    raised = []

    def wait():
        with pytest.raises(TimedOut):
            call_within(0.05, lambda: time.sleep(5))
        raised.append(call_within(5, lambda: "answered"))

    thread = threading.Thread(target=wait)
    thread.start()
    thread.join()
    assert raised == ["answered"]


@pytest.mark.slow
def test_a_very_long_text_stops_at_the_time_limit(command, tmp_path, stored):
    (data := tmp_path / "long.csv").write_text("text,label\n" + "a lovely film " * 7000 + ",1\n")
    command[0]("always_positive", "--max-seconds", 0.5, data=data)
    (row,) = stored(tmp_path / "run")
    assert row["limit"] == "time"


def test_only_the_target_class_is_a_targeted_success(audit, summary, tmp_path):
    (data := tmp_path / "good.csv").write_text("text,label\ngreat film,0\nlovely film,0\n")
    audit("three_classes", "--attack", "probe-char^target_class=2", "--attack", "probe-char^target_class=1", data=data)
    assert [attack["success_rate"]["value"] for attack in summary()["attacks"].values()] == [0, 1]


def test_a_randomised_model_gets_no_certificate(audit):
    swaps = ["--attack", "probe-exhaustive^kinds='swap'"]
    assert "probe-exhaustive^kinds='swap': 60.0%" in audit("always_positive", *swaps).out
    assert "probe-exhaustive^kinds='swap': 0.0%" in audit("noisy", *swaps, out="other").out


class Adjustable(Classifier):
    def __init__(self, function):
        super().__init__(None, ["0", "1"])
        self.rule = function

    def __call__(self, texts):
        return torch.tensor(self.rule(texts)).double()


def test_a_changed_subclass_is_refused_even_if_it_differs_only_under_attack(reviews, tmp_path):
    options = {"threats": "noise", "out": tmp_path / "run"}
    first = textattack_probe.check(Adjustable(toys.forgiving), reviews, **options)
    assert textattack_probe.check(Adjustable(toys.forgiving), reviews, **options).summary == first.summary
    for changed in (toys.keywords, toys.always_positive):
        with pytest.raises(ProbeError, match="What has changed: the model"):
            textattack_probe.check(Adjustable(changed), reviews, **options)


def test_a_wrong_answer_that_is_not_repeated_breaks_nothing():
    seen = set()

    def fickle(texts):
        rows = [[0.9, 0.1] if text != "a lovely film" and text not in seen else [0.1, 0.9] for text in texts]
        seen.update(texts)
        return rows

    (result,) = textattack_probe.check(fickle, [("a lovely film", 1)], threats="typos:1").results()
    assert (result.state, result.gap, result.perturbed) == ("undecided", "unconfirmed", result.original)


def test_one_class_is_not_compared_with_a_majority(command, tmp_path):
    (data := tmp_path / "good.csv").write_text("text,label\ngreat film,1\nlovely film,1\n")
    assert "majority" not in command[0]("keywords", data=data).out


def test_a_comparison_weighs_the_clean_score(command, cli, tmp_path):
    """One model is right on 5% and cannot be fooled. The other is right on 70%, and always fooled."""
    rows = [f"great film {n},1" for n in range(28)] + [f"plain film {n},{2 if n < 2 else 1}" for n in range(12)]
    (data := tmp_path / "data.csv").write_text("\n".join(["text,label", *rows]))
    (tmp_path / "models.py").write_text(
        "from tests.toys import keywords\n"
        "def good(texts): return [[*row, 0] for row in keywords(texts)]\n"
        "def constant(texts): return [[0.1, 0.1, 0.8] for _ in texts]\n"
    )
    for name in ("good", "constant"):
        command[0](f"{tmp_path}/models.py:{name}", data=data, out=name)
    out = cli("report", tmp_path / "good", tmp_path / "constant", "--out", tmp_path).out
    assert "good is the best" in out and "clearly ahead on clean text" in out
    assert ("but behind on clean text" if "probe-char" in out else "because of the doubt about the model") in out


def test_transfer_to_the_same_model_repeats_the_run_s_own_figures(command, cli, tmp_path):
    command[0]("raises_on_row_three")
    out = cli("transfer", tmp_path / "run", "--model", "tests.toys:raises_on_row_three").out
    rows = [line.split(": ")[1].split("  ", 1)[1] for line in out.splitlines() if "run: " in line]
    assert len(rows) == 2
    for row in rows:
        own, replayed = (cell.strip() for cell in row.strip().split("  ") if cell.strip())
        assert own == replayed
        assert " to " in own
