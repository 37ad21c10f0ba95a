"""`export --format pytest`, whose file must judge answers as the package does, without the package."""

import json
import os
import re
import runpy
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import textattack_probe
from tests import toys
from textattack_probe.defenses.base import Defense
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.question_answering import replay as reader_replay

HOSTILE = '"""\'\'\'\nraise SystemExit("ran") # $model {x} \\ \u202e'
ROWS = [("great film", "good"), (f"{HOSTILE} great", "good"), ("lovely film", "good"), ("awful film", "bad")]
MODEL = """
import os

def predict(texts):
    known = os.environ.get("KNOWN", "great lovely").split()
    return ["good" if any(word in text for word in known) else "bad" for text in texts]
"""
WITHOUT_US = "import sys, pytest; sys.modules['textattack_probe'] = None; sys.exit(pytest.main(sys.argv[1:]))"
ESTIMATOR = make_pipeline(CountVectorizer(), LogisticRegression()).fit(["great", "lovely", "film", "x"], [7, 7, 3, 3])


def hide(text):
    return [text.replace("great", "gr8").replace("lovely", "luvly").replace("awful", "awfool")]


@pytest.mark.slow
def test_only_a_relapse_breaks_the_build(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "it's.py").write_text(MODEL)
    textattack_probe.check("it's.py:predict", ROWS, labels=["bad", "good"], threats=hide, language="en", out="run")
    said = cli("export", "run", "--format", "pytest", "--out", "ci/test_film.py").out
    assert "Wrote 3 texts" in said and "A replay flatters, and is no score" in said
    assert "SystemExit" not in (source := (tmp_path / "ci/test_film.py").read_text()) and "flatters" in source

    def python(known, *arguments):
        environment = os.environ | {"KNOWN": known, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run([sys.executable, *arguments], cwd="ci", env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines()[-1].partition(" in ")[0]

    tests = ["-c", WITHOUT_US, "-q", "-o", "xfail_strict=true"]
    assert python("great lovely gr8", *tests) == (0, "1 passed, 1 xfailed, 2 xpassed")
    assert python("great lovely gr8", "test_film.py") == (0, "Recorded 2 more as fixed. 1 of 3 still fool the model.")
    assert python("great lovely", *tests) == (1, "2 failed, 1 passed, 1 xfailed")
    assert "--force" in cli("export", "run", "--format", "pytest", "--out", "ci/test_film.py").err


def exported(cli, model, rows, folder, *flags, **options):
    """Return the test file's names, after a check and an export."""
    textattack_probe.check(model, rows, **{"threats": hide, "language": "en", "out": folder} | options)
    assert cli("export", folder, "--format", "pytest", *flags).status == 0
    return runpy.run_path(str(folder / "test_failures.py"))


def outcomes(tests):
    cases = tests["STORED"]["cases"]
    return {(tests["passes"](case, case["original"]), tests["passes"](case, case["changed"])) for case in cases}


def logits(texts):
    return [[0, 0 if row[1] > 0.5 else -3] for row in toys.keywords(texts)]


def by_name(texts):
    return [{"good": good, "bad": bad} for bad, good in toys.keywords(texts)]


def top_label(texts):
    return [{"label": "good" if good > bad else "bad", "score": max(bad, good)} for bad, good in toys.keywords(texts)]


async def one_score(texts):
    return [good for _, good in toys.keywords(texts)]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("logits", {"detect": "good", "threshold": 0.3, "answers": "logits"}),
        ("by_name", {}),
        ("top_label", {"threshold": 0.6}),
        ("one_score", {}),
        ("ESTIMATOR", {}),
        ("ESTIMATOR", {"detect": "good", "threshold": 0.55}),
    ],
)
def test_each_form_of_answer_is_read_as_the_check_read_it(cli, tmp_path, name, options):
    rows = [("great", "good"), ("lovely", "good"), ("awful film", "bad")]
    tests = exported(cli, f"{__file__}:{name}", rows, tmp_path, labels=["bad", "good"], **options)
    assert outcomes(tests) == {(True, False)}


def test_several_labels_and_a_reader(cli, tmp_path):
    options = {"labels": ["rude", "insult", "threat"], "multi_label": True}
    tests = exported(cli, "tests.toys:sigmoids", [("awful", ["rude", "insult"])], tmp_path / "labels", **options)
    assert outcomes(tests) == {(True, False)}
    rows = [{"question": "When was it great?", "contexts": ["It was so.", "That was in 1850."], "answers": ["1850"]}]
    assert outcomes(exported(cli, f"{__file__}:fussy", rows, tmp_path / "reader")) == {(True, False)}


def capitalised(text):
    return [(*word.span(), "B-PERSON") for word in re.finditer(r"[A-Z][a-z]+", text)]


def test_a_tagger_must_keep_the_entities_that_it_had_found(cli, tmp_path):
    spans = [{"start": 3, "end": 6, "label": "PER"}, {"start": 11, "end": 15, "label": "PER"}]
    rows = [{"text": "so Ada met omar today", "spans": spans}]
    tests = exported(cli, f"{__file__}:capitalised", rows, tmp_path, threats="noise", task="tagging")
    assert outcomes(tests) == {(True, False)}
    assert "so ada met omar today" in [case["changed"]["text"] for case in tests["STORED"]["cases"]]
    for case in tests["STORED"]["cases"]:  # A tagger that marks everything passes, wherever the entity now lies.
        assert tests["is_right"](lambda text: [(0, len(text), "name")], case["changed"], case, {})


def fussy(question, context):
    return context[1][-5:] if "great" in question else None


WORDS = st.lists(st.sampled_from(["Osei", "Osei's", "the", "Kenton", "Orrin", "Trust", "x-Orrin", "."]), max_size=3)


@given(answer=WORDS, gold=WORDS, added=WORDS, task=st.sampled_from(["question-answering", "answer-generation"]))
def test_a_reader_is_graded_as_the_package_grades_it(answer, gold, added, task):
    reply, truth = " ".join(answer), {"text": [" ".join(gold)] if gold else []}
    original = {"question": "Who?", "context": "Osei led the Orrin Trust."}
    changed = original | {"context": " ".join([original["context"], *added])}
    case = {"original": original, "truth": truth}
    is_right = reader_replay.is_right(
        lambda question, context: reply, changed, case, {"score": TASKS[task].reader_score}
    )
    assert is_right != TASKS[task].is_wrong(reply, truth, original, changed)


def test_what_a_defense_fixed_is_guarded_from_the_start(cli, tmp_path):
    class Undoing(Defense):
        def __call__(self, texts):
            return self.inner([text.replace("gr8", "great") for text in texts])

        def settings(self):
            return {}

    model = Undoing(textattack_probe.load_victim(toys.keywords, labels=["bad", "good"]))
    tests = exported(cli, model, ROWS[:1] + ROWS[2:], tmp_path)
    fixed = {case["changed"]["text"]: case["fixed"] for case in tests["STORED"]["cases"]}
    assert fixed == {"gr8 film": True, "luvly film": False}
    with pytest.raises(LookupError, match="Name your function in MODEL"):
        tests["test_the_answers_are_read_rightly"]()


def test_a_function_whose_answers_are_misread_fails_loudly(cli, tmp_path):
    tests = exported(cli, toys.keywords, ROWS, tmp_path, "--function", "tests.toys:names_only", labels=["bad", "good"])
    with pytest.raises(TypeError, match="answered 'POSITIVE', and its classes are"):
        tests["test_the_answers_are_read_rightly"]()
    cli("export", tmp_path, "--format", "pytest", "--function", "tests.toys:three_classes")
    with pytest.raises(TypeError, match="cannot be read for sure"):
        runpy.run_path(str(tmp_path / "test_failures.py"))["test_the_answers_are_read_rightly"]()


def test_rejected_texts_are_left_out_and_bad_requests_refused(cli, tmp_path):
    exported(cli, toys.keywords, ROWS, tmp_path, labels=["bad", "good"])
    for flags, message in [
        (["--function", "predict"], "must be module:name or file.py:name"),
        (["--out", tmp_path / "run.py"], "is part of the run"),
        (["--out", tmp_path / "results.jsonl"], "Give a name that ends in .py"),
    ]:
        assert message in cli("export", tmp_path, "--format", "pytest", *flags).err
    assert "is for --format pytest" in cli("export", tmp_path, "--format", "csv", "--function", "a:b").err
    cli("export", tmp_path, "--format", "review")
    review = tmp_path / "review.csv"
    review.write_bytes(review.read_bytes().replace(b'"hide",""', b'"hide","reject"'))
    assert "nothing to replay" in cli("export", tmp_path, "--format", "pytest").err
    assert len(json.loads((tmp_path / "test_failures.json").read_text())["cases"]) == 3
