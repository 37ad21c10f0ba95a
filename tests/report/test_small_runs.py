"""What a first, small run tells a new user."""

import shlex

import pytest

import textattack_probe
from tests import toys
from textattack_probe.report import verdict
from textattack_probe.runs.store import Run


def sturdy_rows(path, count):
    rows = [("great and lovely", 1), ("awful and boring", 0)]
    path.write_text("text,label\n" + "".join(f"{rows[n % 2][0]} film {n},{rows[n % 2][1]}\n" for n in range(count)))
    return path


def next_command(done):
    line = done.out.partition("Next: ")[2].splitlines()[1]
    return shlex.split(line)[1:]


def test_a_small_sample_leads_to_a_larger_one_and_that_to_a_baseline_that_passes(cli, check, tmp_path):
    first = check("sturdy", "--threat", "noise", "-n", 4, data=sturdy_rows(tmp_path / "rows.csv", 12))
    assert "too small to rely on" in first.out
    larger = cli(*next_command(first))
    assert "on 12 examples" in larger.out and "Keep this run as a baseline" in larger.out
    assert "Gate passed" in cli(*next_command(larger)).out


def test_a_file_too_small_for_any_gate_is_no_baseline(check, tmp_path):
    done = check("sturdy", "--threat", "noise", data=sturdy_rows(tmp_path / "rows.csv", 4))
    assert "too few rows for a baseline" in done.out and "--baseline" not in done.out


@pytest.mark.parametrize(("spam", "warns"), [(0, True), (1, True), (3, False)])
def test_a_filter_that_is_checked_as_a_classifier_is_told_of_detect(spam, warns):
    rows = [(f"great film {n}", "spam") for n in range(spam)] + [(f"awful film {n}", "ham") for n in range(10 - spam)]
    run = textattack_probe.check(toys.keywords, rows, labels=["ham", "spam"], threats="noise", language="en")
    said = [one for one in run.summary.warnings if "--detect spam" in one]
    assert [f"spam has {spam} of the 10 examples" in one for one in said] == [True] * warns


@pytest.mark.parametrize(("copies", "how_many"), [(1, "1 of 3"), (4, "3 in 10")])
def test_a_few_texts_are_counted_and_more_are_scaled_to_ten(copies, how_many):
    texts = [("great film", 1), ("great and lovely film", 1), ("awful film", 0)]
    rows = [(f"{text} {n}", label) for text, label in texts for n in range(copies)]
    run = textattack_probe.check(toys.keywords, rows, threats="typos:1", language="en")
    assert verdict.headline(Run(run.folder).plan, run.summary) == f"One typo changes the answer for {how_many} texts"


def test_a_comparison_of_unlike_samples_says_why_its_gaps_differ(cli, check, tmp_path):
    check("keywords", "-n", 5, out="few")
    check("keywords", out="all")
    check("sturdy", out="other")
    said = "so their gaps differ"
    assert said in cli("report", tmp_path / "few", tmp_path / "other", "--out", tmp_path).out
    assert said not in cli("report", tmp_path / "all", tmp_path / "other", "--out", tmp_path).out
