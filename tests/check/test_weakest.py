"""The verdict, a defense's finding and the ranking cover every threat, and the weakest one need not be the first."""

import json

import pytest

import textattack_probe
from textattack_probe.defenses.base import Defense

THREATS = ["typos:1", "padding:20"]
SPAM = [(f"{word} prize number {n}", 1) for word in ("win", "get") for n in range(10)]
ROWS = SPAM + [(f"zebra at {n}", 0) for n in range(10)]


def flagged(yes):
    return [0.1, 0.9] if yes else [0.9, 0.1]


def diluted(texts):
    """No typo hides a text's number, and any padding does."""
    return [flagged(any(map(str.isdigit, text)) and 15 < len(text) < 25) for text in texts]


def brittle(texts):
    """Padding hides nothing, and a typo hides the fifth of the texts that end in 0 or 1."""
    weak = [any(f"{n}" in text for n in (0, 1)) for text in texts]
    signs = [any(map(str.isdigit, text)) and "zebra" not in text for text in texts]
    return [flagged("prize" in text if one else sign) for text, one, sign in zip(texts, weak, signs, strict=True)]


class FirstWords(Defense):
    """Reads the spam itself wherever it stands."""

    def __call__(self, texts):
        return self.inner([next((spam for spam, _ in SPAM if spam in text), text) for text in texts])

    def settings(self):
        return {}


def checked(model, out, **options):
    return textattack_probe.check(
        model, ROWS, detect=1, threats=THREATS, out=out, language="en", effort="quick", **options
    )


def test_the_verdict_is_about_the_weakest_threat(cli, tmp_path):
    run = checked(diluted, tmp_path)
    assert [score.value for score in run.summary.threats.values()] == [1, 0]
    assert json.loads((tmp_path / "summary.json").read_text())["weakest"] == "padding:20"
    said = cli("report", tmp_path).out
    assert said.startswith("20 words of harmless padding get every text past the detector.")
    assert "0.0% under padding:20" in said
    for text in (said, (tmp_path / "report.html").read_text(), (tmp_path / "summary.md").read_text()):
        assert "under attack" not in text.lower()


def test_a_bare_threshold_names_what_it_leaves_out_and_all_covers_it(tmp_path):
    bare = checked(diluted, tmp_path, fail_under=0.5).summary
    assert (bare.verdict, "It does not cover padding:20 (0.0%)" in bare.gate[0].message) == ("passed", True)
    every = checked(diluted, tmp_path, fail_under="all=0.5").summary
    assert [(one.name, one.verdict) for one in every.gate] == [("typos:1", "passed"), ("padding:20", "failed")]
    assert checked(diluted, tmp_path, fail_under={"all": 0.5, "padding:20": 0}).verdict == "passed"


def test_a_defense_is_judged_under_each_threat(cli, tmp_path):
    effects = checked(FirstWords(textattack_probe.load_victim(diluted, labels=["0", "1"])), tmp_path).summary.defense
    assert [effects[name].finding for name in THREATS] == ["made no clear difference", "helped"]
    assert (
        "The defense helped against padding:20, and made no clear difference against typos:1; the clean score is "
        "100.0% with it and 100.0% without; false alarms are 0.0% with it and 0.0% without."
    ) in cli("report", tmp_path).out


def test_runs_are_ranked_by_all_their_threats(cli, tmp_path):
    checked(diluted, tmp_path / "diluted")
    scores = checked(brittle, tmp_path / "brittle").summary.threats
    assert [score.value for score in scores.values()] == [0.8, 1]
    said = " ".join(cli("report", tmp_path / "diluted", tmp_path / "brittle", "--out", tmp_path).out.split())
    overall = [float(word[:-1]) for word in said.partition("overall ")[2].split()[:4] if word.endswith("%")]
    assert overall == pytest.approx([(100 + (100 + 0) / 2) / 2, (100 + (80 + 100) / 2) / 2])
    assert said.startswith(f"{tmp_path / 'brittle'} is the best.")
    assert "It is clearly ahead under 20 words of harmless padding (+100)." in said


def test_a_comparison_says_what_differs(cli, check, audit, tmp_path):
    for out, threshold in (("a", 0.3), ("b", 0.6)):
        check("keywords", "--threshold", threshold, "--threat", "noise", out=out)
    assert (
        "--threshold (it was 1=0.3, and is now 1=0.6)"
        in cli("report", tmp_path / "a", tmp_path / "b", "--out", tmp_path).out
    )
    audit("keywords", "-n", 2, out="c")
    audit("keywords", "-n", 2, "--keep", "great", out="d")
    said = cli("report", tmp_path / "c", tmp_path / "d", "--out", tmp_path).out
    assert ("--keep (it was not given, and is now great)" in said, "it is not ranked" in said) == (True, True)


def test_an_undecided_threat_hides_no_known_harm(tmp_path):
    def failing(texts):
        if any("prize" not in text and "zebra" not in text for text in texts):
            raise ValueError("out of memory")
        return [flagged("prize" in text and (len(text) < 25 or " 0" in text)) for text in texts]

    summary = checked(failing, tmp_path).summary
    assert [(score.value, score.upper) for score in summary.threats.values()] == [(0, 1), (0.1, 0.1)]
    assert summary.weakest == "padding:20"
    assert "Under typos:1 it is 0.0% to 100.0%." in (tmp_path / "summary.md").read_text()
