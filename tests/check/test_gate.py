import json
import random
from xml.etree import ElementTree

import pytest
import torch

import textattack_probe
from tests import toys
from textattack_probe.defenses.base import Defense
from textattack_probe.metrics.regression import drop_p_value, judge_drop

HELD, BROKEN, UNDECIDED = (1, 1), (0, 0), (0, 1)
HOSTILE = "<b>[x](http://a.example)|@team\x1b"


@pytest.fixture
def goods(tmp_path):
    """Twelve texts that one typo breaks for `keywords`, and not for `forgiving`."""
    rows = [{"id": HOSTILE if n == 3 else f"r{n}", "text": f"lovely {n}", "label": 1} for n in range(12)]
    (path := tmp_path / "goods.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_thresholds(check, summary, tmp_path):
    for thresholds, status in [
        ([0.5], 0),
        (["51"], 1),
        (["typos:1=50", "clean=0.9"], 0),
        (["typos:1=0.5", "clean=0.95"], 1),
    ]:
        assert check("keywords", *(part for one in thresholds for part in ("--fail-under", one))).status == status
        assert summary()["verdict"] == ["passed", "failed"][status]
    check("keywords")
    assert (summary()["verdict"], (tmp_path / "run/gate.json").exists()) == (None, False)
    assert ElementTree.parse(tmp_path / "run/junit.xml").find("testsuite").get("skipped") == "1"


def test_a_baseline_fails_a_weaker_model_and_names_the_examples(check, cli, summary, goods, tmp_path):
    check("forgiving", "-n", 10, "--seed", 3, data=goods, out="base")
    # The data has grown and changed its order since.
    lines = goods.read_text().splitlines(keepends=True)
    goods.write_text("".join([*lines[::-1], '{"id": "new", "text": "great", "label": 1}\n']))
    assert check("forgiving", "--baseline", tmp_path / "base", data=goods, out="same").status == 0
    done = check("keywords", "--baseline", tmp_path / "base", data=goods)
    clean, attacked = summary()["gate"]
    ids = {json.loads(line)["id"] for line in (tmp_path / "base/results.jsonl").read_text().splitlines()}
    assert (done.status, clean["verdict"], attacked["verdict"]) == (1, "passed", "failed")
    assert set(attacked["newly_broken"]) == ids
    assert HOSTILE in ids
    assert ("Newly broken: <b>" in done.out, "\x1b" in done.out) == (True, False)
    assert "Gate failed" in cli("report", tmp_path / "run").out

    suite = ElementTree.parse(tmp_path / "run/junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["2", "1", "0"]
    assert HOSTILE[:-1] in suite.find("testcase/failure").text
    markdown = (tmp_path / "run/summary.md").read_text()
    assert "**Gate failed.**" in markdown
    assert "\\<b\\>\\[x\\](http\\://a.example)\\|@\u200bteam" in markdown

    assert check("forgiving", "--baseline", tmp_path / "run", data=goods, out="better").status == 0


def test_a_drop_on_clean_text_fails_though_nothing_is_left_to_attack(goods):
    base = textattack_probe.check(toys.keywords, goods, threats="typos:1")
    run = textattack_probe.check(lambda texts: [[0.9, 0.1]] * len(texts), goods, baseline=base)
    assert [(one.name, one.verdict) for one in run.summary.gate[:2]] == [("clean", "failed"), ("typos:1", "passed")]


def test_a_limit_cannot_pass_a_baseline(check, goods, tmp_path):
    check("forgiving", "--max-queries", 2, data=goods, out="cut")
    assert check("forgiving", "--baseline", tmp_path / "cut", "--max-queries", 2, data=goods).status == 4
    assert ElementTree.parse(tmp_path / "run/junit.xml").find("testsuite").get("errors") == "1"


def test_a_baseline_that_cannot_be_compared_is_refused(check, audit, goods, reviews, tmp_path):
    check("keywords", data=goods, out="base")
    audit("keywords", data=goods, out="audited")
    base = ["--baseline", tmp_path / "base"]
    refusals = {
        "is an audit": check("keywords", "--baseline", tmp_path / "audited", data=goods),
        "lacks 12 of the 12 rows": check("keywords", *base, data=reviews),
        "has no score for noise": check("keywords", *base, "--threat", "noise", data=goods),
        "whether the labels are used": check("keywords", *base, "--unlabelled", data=goods),
        "both the baseline and --out": check("keywords", *base, data=goods, out="base"),
    }
    (tmp_path / "base/results.jsonl").write_text("")
    refusals["is unfinished"] = check("keywords", *base, data=goods)
    for message, done in refusals.items():
        assert (done.status, message in done.err) == (2, True), done.err


def test_a_stopped_check_leaves_no_earlier_pass(check, tmp_path, monkeypatch):
    assert check("keywords", "--fail-under", 0.1).status == 0
    (tmp_path / "run/results.jsonl").write_text("")

    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("textattack_probe.engine.cascade.Runner._clean", stop)
    assert check("keywords", "--fail-under", 0.1).status == 130
    assert not any((tmp_path / "run" / name).exists() for name in ("summary.json", "junit.xml", "summary.md"))


def test_the_test_of_a_drop():
    assert drop_p_value([-1] * 5 + [0] * 95) == 1 / 32
    assert drop_p_value([-1, -1, -1, 1]) == 5 / 16
    assert drop_p_value([-0.5, -0.25, -1]) == 1 / 8
    assert drop_p_value([1, -1, 0]) == 1
    steady = [(HELD, HELD)] * 93
    assert judge_drop(steady + [(HELD, BROKEN)] * 7, 5) == "failed"
    assert judge_drop(steady + [(HELD, BROKEN)] * 6, 5) == "passed"
    assert judge_drop(steady + [(HELD, UNDECIDED)] * 7, 5) == "inconclusive"
    assert judge_drop(steady[:6], 5) == "inconclusive"


def test_equally_good_models_raise_at_most_five_false_alarms_in_a_hundred():
    generator = random.Random(0)

    def pairs(mean):
        return [[HELD if generator.random() < mean else BROKEN for _ in "ab"] for _ in range(100)]

    means = (0.9, 0.85, 0.5, 0.2, 0.75)
    alarms = sum(any(judge_drop(pairs(mean), len(means)) == "failed" for mean in means) for _ in range(600))
    assert 0 < alarms <= 30


def test_options_from_pyproject_with_paths_beside_it(cli, reviews, tmp_path, summary, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(
        '[tool.textattack-probe]\nmodel = "tests.toys:keywords"\ndata = "reviews.csv"\nout = "run"\n'
        'threats = ["typos:1"]\nn = 10\nblur = true\nlabels = [0, 1]\nfail-under = {"typos:1" = 0.6, clean = 80}\n'
    )
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    assert cli("check").status == 1
    assert [(one["name"], one["verdict"]) for one in summary()["gate"]] == [("typos:1", "failed"), ("clean", "passed")]
    assert '<body class="blurred">' in (tmp_path / "run/report.html").read_text()
    assert cli("check", "--fail-under", 0.5).status == 0


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        ('\ufefffail_under = 0.6\r\nthreat = "typos:1"\r\n', 1, ""),
        ("fail-undr = 0.6", 2, "no option 'fail-undr'"),
        ("fail-under = ", 2, "is not TOML"),
        ("n = 2.5", 2, "Invalid value for '-n'"),
        ("n = true", 2, "not a value for n"),
        ("seed = [1]", 2, "not a value for seed"),
        ("", 2, "holds no options"),
    ],
)
def test_options_from_a_file(cli, reviews, tmp_path, content, status, message):
    (path := tmp_path / "probe.toml").write_text(content)
    done = cli("check", "tests.toys:keywords", reviews, "--out", tmp_path / "run", "--config", path)
    assert (done.status, message in done.err) == (status, True), done.err


def test_a_defense_that_did_harm_is_not_recommended(tmp_path):
    class Harmful(Defense):
        def __call__(self, texts):
            scores = self.inner(texts)
            return scores if all(text in dict(rows) for text in texts) else scores.flip(1)

        def settings(self):
            return {}

    rows = [(f"great film {number}", 1) for number in range(8)]
    textattack_probe.check(Harmful(toys.always_positive), rows, threats="noise", out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert ("The defense did harm" in page, "Leave this defense out" in page) == (True, True)


@pytest.mark.slow
def test_a_defense_that_abstains_is_also_judged_by_its_wrong_answers(tmp_path):
    class Declining(Defense):
        def __call__(self, texts):
            return torch.tensor([[0.0, 1, 0] if text in dict(rows) else [0.0, 0, 1] for text in texts])

        def settings(self):
            return {}

    # Without the defense, one typo breaks the first eight rows and none of the others.
    rows = [(f"{words} {number}", 1) for words in ("great", "great and superb") for number in range(8)]
    defended = Declining(textattack_probe.load_victim(toys.keywords, labels=["0", "1"]))
    defended.labels = ["0", "1", "ABSTAIN"]
    effect = textattack_probe.check(defended, rows, threats="typos:1", out=tmp_path).summary.defense["typos:1"]
    assert (effect.change.value, effect.wrong_change.value) == (-0.5, -0.5)
    page = (tmp_path / "report.html").read_text()
    assert ("traded answers for abstentions" in page, "Leave this defense out" in page) == (True, False)
