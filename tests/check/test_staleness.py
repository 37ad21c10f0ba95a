"""A stored verdict is reused only for the model, the data and the options that it was found on."""

import json
import shlex
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline

import textattack_probe
from tests import toys
from textattack_probe import ProbeError, load_victim
from textattack_probe.attack_recipes import ProbeChar
from textattack_probe.errors import RunBroke
from textattack_probe.threats.typos import TyposThreat

ROWS = [(f"great film {n}", 1) for n in range(30)] + [(f"dull film {n}", 0) for n in range(30)]
GOODS = [(f"lovely {n}", 1) for n in range(12)] + [(f"dull {n}", 0) for n in range(2)]


class WordList:
    """It gives labels alone, so only a text that has a new word shows the change."""

    def __init__(self):
        self.words = {"great"}

    def __call__(self, texts):
        return [int(bool(self.words & set(text.split()))) for text in texts]


@pytest.mark.parametrize("detect", [None, 1])
def test_one_more_word_in_a_list_is_noticed_on_any_sampled_text(tmp_path, detect):
    model = WordList()
    options = {"threats": "noise", "fail_under": 0.5, "detect": detect, "out": tmp_path}
    assert textattack_probe.check(model, ROWS, **options).verdict == "passed"
    assert textattack_probe.check(model, ROWS, **options).verdict == "passed"
    for word in map(str, range(0, 30, 7)):
        model.words = {"great", word}
        with pytest.raises(ProbeError, match="What has changed: the model"):
            textattack_probe.check(model, ROWS, **options)


def test_a_word_that_only_an_adversarial_text_has_is_noticed(tmp_path):
    model = WordList()
    run = textattack_probe.check(model, ROWS[:14], threats="typos:1", out=tmp_path)
    model.words |= set(run.results()[-1].perturbed["text"].split()[:1])
    with pytest.raises(ProbeError, match="What has changed: the model"):
        textattack_probe.check(model, ROWS[:14], threats="typos:1", out=tmp_path)


def test_a_model_that_no_longer_answers_gets_no_stored_pass(tmp_path):
    model = WordList()
    textattack_probe.check(model, ROWS, threats="noise", out=tmp_path)
    working = model.words

    class Failing(set):
        def __and__(self, words):
            if "29" in words:
                raise ConnectionError("down")
            return working & words

    model.words = Failing()
    with pytest.raises(RunBroke, match="the model now fails on one"):
        textattack_probe.check(model, ROWS, threats="noise", out=tmp_path)


def test_a_randomised_model_resumes_and_its_change_is_noticed(tmp_path):
    state = {"flipped": False}

    def model(texts):
        return [row[::-1] if state["flipped"] else row for row in toys.noisy(texts)]

    for _ in range(2):
        assert textattack_probe.check(model, ROWS[:4], threats="noise", out=tmp_path).summary.clean.value == 1
    state["flipped"] = True
    with pytest.raises(ProbeError, match="What has changed: the model"):
        textattack_probe.check(model, ROWS[:4], threats="noise", out=tmp_path)


def test_a_tokenizer_s_truncation_side_is_noticed(check, tiny_folder):
    folder = Path(tiny_folder(window=4))
    assert check(folder, "--threat", "noise", "-n", 2).status == 0
    config = json.loads((path := folder / "tokenizer_config.json").read_text())
    path.write_text(json.dumps(config | {"truncation_side": "left"}))
    assert "What has changed: the model's tokenizer" in check(folder, "--threat", "noise", "-n", 2).err


def test_a_half_finished_audit_of_a_recipe_that_has_changed_is_refused(audit, tmp_path, monkeypatch):
    audit("keywords", "-n", 3)
    path = tmp_path / "run/results.jsonl"
    path.write_text(kept := path.read_text().splitlines(keepends=True)[0])
    monkeypatch.setattr(ProbeChar, "version", 2)
    assert "the version of probe-char (it was 1, and is now 2)" in audit("keywords", "-n", 3).err
    assert path.read_text() == kept


def fitted(rows):
    texts, labels = zip(*rows, strict=True)
    return make_pipeline(CountVectorizer(), LogisticRegression()).fit(texts, labels)


def test_defend_refuses_a_retrained_model_and_dropped_options(tmp_path):
    options = {"masked_lm": "none", "abstain": True, "out": tmp_path}
    textattack_probe.defend("restore", fitted(ROWS), ROWS, **options)
    assert textattack_probe.defend("restore", fitted(ROWS), ROWS, **options).labels == ["0", "1", "ABSTAIN"]
    for model, changes, what in [
        (fitted(ROWS[5:]), {}, "the model's answers"),
        (fitted(ROWS), {"abstain": False}, r"--abstain \(it was True"),
    ]:
        with pytest.raises(ProbeError, match=f"What has changed: {what}"):
            textattack_probe.defend("restore", model, ROWS, **options | changes)


def test_a_model_s_own_threshold_wins_over_the_baseline_s(cli, check, tmp_path, summary):
    (tmp_path / "strict.py").write_text(
        "from tests.toys import keywords\nfrom textattack_probe import load_victim\n"
        "model = load_victim(keywords, labels=['0', '1'], threshold=0.999999)\n"
    )
    check("keywords", "--detect", 1, "--threshold", 0.3, "--threat", "noise", out="base")
    check(f"{tmp_path}/strict.py:model", "--baseline", tmp_path / "base")
    assert (summary()["clean"]["value"], summary()["verdict"] != "passed") == (0, True)
    said = " ".join(cli("transfer", tmp_path / "base", "--model", f"{tmp_path}/strict.py:model").out.split())
    assert "clean 83.3% (44–97) 0.0%" in said


def test_an_estimator_s_own_threshold_wins_too():
    base = textattack_probe.check(fitted(ROWS), ROWS, detect=1, threshold=0.3, threats="noise")
    strict = FixedThresholdClassifier(fitted(ROWS), threshold=0.999999).fit(*map(list, zip(*ROWS, strict=True)))
    assert textattack_probe.check(strict, ROWS, baseline=base).verdict == "failed"


def test_an_older_version_of_one_threat_leaves_the_rest_of_the_gate(check, cli, summary, tmp_path, monkeypatch):
    check("keywords", "--threat", "noise", "--threat", "typos:1", out="base")
    monkeypatch.setattr(TyposThreat, "version", 3)
    assert check("keywords", "--baseline", tmp_path / "base").status == 4
    gate = {one["name"]: one for one in summary()["gate"]}
    assert [one["verdict"] for one in gate.values()] == ["passed", "passed", "inconclusive"]
    assert cli(*shlex.split(gate["typos:1"]["message"].partition("renews it: ")[2])[1:]).status == 0
    assert check("keywords", "--baseline", tmp_path / "base-renewed", out="next").status == 0
    monkeypatch.setenv("TOY_FLIPPED", "1")
    assert check("by_environment", "--baseline", tmp_path / "base", out="worse").status == 1


@pytest.mark.parametrize(("edited", "verdict"), [("lovely <sapn>", "inconclusive"), ("lvoely <span>", "passed")])
def test_an_earlier_release_s_edit_of_markup_is_no_baseline_for_its_threat(tmp_path, edited, verdict):
    rows, folder = [(f"lovely <span> {n}", 1) for n in range(12)] + GOODS[12:], tmp_path / "base"
    textattack_probe.check(toys.keywords, rows, threats=["noise", "typos:1"], out=folder)
    results = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]
    broken = next(one for one in results if (one["threat"], one["state"]) == ("typos:1", "broken"))
    broken["perturbed"]["text"] = broken["original"]["text"].replace("lovely <span>", edited)
    (folder / "results.jsonl").write_text("".join(json.dumps(one) + "\n" for one in results))
    (folder / "run.json").write_text(json.dumps(json.loads((folder / "run.json").read_text()) | {"version": "0.3.0"}))
    textattack_probe.check(toys.keywords, rows, baseline=folder, out=tmp_path / "new")
    gate = json.loads((tmp_path / "new" / "summary.json").read_text())["gate"]
    assert [one["verdict"] for one in gate] == ["passed", "passed", verdict]
    assert ("edited markup" in gate[-1]["message"]) == (verdict == "inconclusive")


@pytest.mark.parametrize("detect", [None, 1])
def test_a_baseline_whose_rows_have_other_labels_is_inconclusive(detect):
    base = textattack_probe.check(toys.keywords, GOODS, threats="noise", detect=detect)
    rows = [(text, 1 - label if number in (3, 13) else label) for number, (text, label) in enumerate(GOODS)]
    summary = textattack_probe.check(toys.keywords, rows, baseline=base).summary
    assert (summary.verdict, summary.gate[0].name) == ("inconclusive", "labels")
    assert set(summary.gate[0].message.partition("compared: ")[2].partition(".")[0].split(", ")) == {"3", "13"}


def test_another_order_of_the_classes_is_no_other_label():
    rows = [(text, ["bad", "good"][label]) for text, label in GOODS]
    base = textattack_probe.check(load_victim(toys.keywords, labels=["bad", "good"]), rows, threats="noise")
    turned = load_victim(lambda texts: [row[::-1] for row in toys.keywords(texts)], labels=["good", "bad"])
    assert textattack_probe.check(turned, rows, baseline=base).verdict == "passed"


def test_changed_clean_answers_fail_an_unlabelled_baseline():
    texts = [text for text, _ in GOODS]
    base = textattack_probe.check(toys.keywords, texts, threats="noise")
    assert textattack_probe.check(toys.keywords, texts, baseline=base).verdict == "passed"
    inverted = textattack_probe.check(lambda batch: [row[::-1] for row in toys.keywords(batch)], texts, baseline=base)
    assert [(one.name, one.verdict) for one in inverted.summary.gate] == [("clean", "failed"), ("noise", "passed")]


def test_rows_that_lose_their_answer_stop_a_pass():
    def with_holes(texts):
        return [[float("nan")] * 2 if text.strip().endswith(" 29") else toys.keywords([text])[0] for text in texts]

    base = textattack_probe.check(toys.keywords, ROWS, threats="noise")
    summary = textattack_probe.check(with_holes, ROWS, baseline=base).summary
    assert (summary.verdict, "fails to answer on 2" in summary.gate[0].message) == ("inconclusive", True)


def test_defend_answers_its_command_again_for_a_randomised_function(cli, reviews, tmp_path):
    command = ["defend", "explicit", "tests.toys:noisy", reviews, "--out", tmp_path / "out"]
    assert [cli(*command).status, "already holds" in cli(*command).out] == [0, True]


@pytest.mark.parametrize("threat", ["padding:20", "noise"])
def test_a_model_that_has_become_weaker_only_under_attack_is_noticed(tmp_path, threat):
    settings = {"words": 999, "case": str.lower}

    def model(texts):
        return [int("great" in settings["case"](text).split()[: settings["words"]]) for text in texts]

    options = {"detect": 1, "threats": threat, "out": tmp_path}
    assert textattack_probe.check(model, ROWS[26:34], **options).summary.threats[threat].value > 0.5
    settings |= {"words": 3, "case": str}
    with pytest.raises(ProbeError, match="What has changed: the model"):
        textattack_probe.check(model, ROWS[26:34], **options)
