import csv
import json
import pkgutil

import pytest
import textattack

from tests.toys import CLASSIFIER, READER


@pytest.fixture
def toy(tmp_path):
    path = tmp_path / "toy.py"
    path.write_text(
        "from tests.toys import keywords\nfrom textattack_probe import load_victim\nmodel = load_victim(keywords)\n"
    )
    return ["--model-from-file", path]


def test_every_registered_name_resolves():
    tables = [table for name, table in vars(textattack.attack_args).items() if name.endswith("_NAMES")]
    ours = [path for table in tables for path in table.values() if path.startswith("textattack_probe.")]
    assert len(ours) >= 25
    assert all(isinstance(pkgutil.resolve_name(path), type) for path in ours)


@pytest.mark.slow
def test_a_recipe_with_options_on_the_real_model(stock):
    recipe = "probe-char^ranking='rollout',max_percent=0.3"
    done = stock(
        "attack",
        "--recipe",
        recipe,
        "--model-from-huggingface",
        CLASSIFIER,
        "--dataset-from-file",
        "sample-reviews",
        "-n",
        2,
    )
    assert done.status == 0
    assert "(ranking):  rollout" in done.out
    assert "[[Positive (100%)]] --> " in done.out
    assert "Avg num passes:" in done.out


def test_components_by_name(stock, toy, reviews):
    parts = [
        "--search-method",
        "attention-ranked^ranking='leave-one-out'",
        "--transformation",
        "typos^kinds=['delete']",
    ]
    parts += ["--goal-function", "misclassification", "--constraints", "content-words-only", "edit-budget^max_words=1"]
    done = stock("attack", *parts, *toy, "--dataset-from-file", reviews, "-n", 1)
    assert any(f"[[{typo}]] film row one" in done.out for typo in ("geat", "grat", "gret"))


def test_odd_texts_do_not_stop_the_run_or_its_log(stock, toy, tmp_path):
    rows = [(">>>>>>>> bad", 0), ("10 20", 0), ("", 0), ("a <SPLIT> b", 0), ("a <SPLIT> great film", 1), ("10 20", 1)]
    (tmp_path / "odd.jsonl").write_text("".join(json.dumps({"text": t, "label": n}) + "\n" for t, n in rows))
    log = tmp_path / "log.csv"
    done = stock(
        "attack",
        "--recipe",
        "probe-char",
        *toy,
        "--dataset-from-file",
        tmp_path / "odd.jsonl",
        "-n",
        6,
        "--log-to-csv",
        log,
    )
    assert done.status == 0
    assert [row["result_type"] for row in csv.DictReader(log.open())] == [*["Failed"] * 4, "Successful", "Skipped"]


def test_the_traps_that_our_results_avoid_are_still_there():
    from langdetect import LangDetectException, detect

    with pytest.raises(LangDetectException):
        detect("10 20")
    with pytest.raises(ValueError, match="substring not found"):
        textattack.shared.AttackedText("a <SPLIT> b").replace_word_at_index(0, "c")
    assert textattack.shared.AttackedText("don’t U.S. 1,000").words == ["don", "t", "U", "S", "1", "000"]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("probe-char^rankin='random'", "probe-char has no option 'rankin'. Its options are: ranking, language"),
        ("probe-char^ranking=random", "quotes around text"),
        ("probe-char^ranking='best'", "Unknown ranking 'best'. Choose one of: attention-gradient"),
        ("probe-char^ranking='rollout'", "this victim is a black box"),
        ("probe-char^max_percent=20", "max_percent must be a number from 0 to 1"),
        ("add-any", "This is a classifier"),
    ],
)
def test_bad_input_gets_one_message(stock, toy, reviews, recipe, message):
    done = stock("attack", "--recipe", recipe, *toy, "--dataset-from-file", reviews)
    assert done.status == 2
    assert message in done.err


def test_a_reader_is_refused_by_a_classifier_recipe(stock, tiny_folder, reviews):
    folder = tiny_folder(head="ForQuestionAnswering")
    done = stock("attack", "--recipe", "probe-char", "--model-from-huggingface", folder, "--dataset-from-file", reviews)
    assert done.status == 2
    assert "is a question-answering model" in done.err


@pytest.mark.slow
def test_hub_style_squad_rows_on_the_real_reader(stock, tmp_path):
    script = tmp_path / "rows.py"
    script.write_text("""
import datasets, textattack, textattack_probe
examples = textattack_probe.load_dataset("sample-questions").examples[:2]
rows = [dict(id=e.id, title=e.title, context=e.texts[1], question=e.texts[0], answers=e.truth.as_dict())
        for e in examples]
dataset = textattack.datasets.HuggingFaceDataset(datasets.Dataset.from_list(rows))
""")
    summary = tmp_path / "summary.json"
    logs = ["--log-summary-to-json", summary, "--log-to-csv", tmp_path / "log.csv"]
    logs += ["--checkpoint-interval", 2, "--checkpoint-dir", tmp_path]
    done = stock(
        "attack",
        "--recipe",
        "add-sent",
        "--model-from-huggingface",
        READER,
        "--dataset-from-file",
        script,
        "-n",
        2,
        *logs,
    )
    assert "[[1872 (F1 100%)]] -->" in done.out
    assert "northern channel. [[" in done.out
    figures = json.loads(summary.read_text())["Attack Results"]
    assert (figures["Original F1:"], figures["Coverage:"]) == (100, 100)
    assert 0 <= figures["Adversarial F1:"] <= 100
    assert "nan" not in summary.read_text().lower()
    assert "Original accuracy:" not in figures
