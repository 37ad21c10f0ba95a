import json
import os
import subprocess
import sys

import pytest

from textattack_probe.metrics.intervals import mean_difference, mean_score
from textattack_probe.runs.store import locked

CHAR = ["--attack", "probe-char"]


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


def test_figures_worked_out_by_hand(audit, tmp_path):
    done = audit("keywords")
    summary = summary_of(tmp_path / "run")
    attack = summary["attacks"]["probe-char"]
    assert done.status == 0
    assert (summary["clean"]["value"], summary["worst_case"]["value"]) == (0.9, 0.4)
    assert attack["statuses"] == {"succeeded": 5, "failed": 4, "skipped": 1, "error": 0}
    assert attack["success_rate"]["value"] == pytest.approx(5 / 9)
    assert {name: group["worst_case"]["value"] for name, group in summary["classes"].items()} == {"0": 1, "1": 0}
    assert summary["by_word_budget"]["probe-char"] == [[0, 0.9], [1, 0.5], [2, 0.4]]
    assert summary["breaking_words"][:2] == [["great", 2], ["lovely", 2]]
    assert "40.0% (17–69)" in done.out
    assert "Small sample" in done.out
    assert "no better than always answering the majority class, 1 (60%)" in done.out


def test_robust_means_right_under_every_attack(audit, tmp_path):
    audit("keywords", "--attack", "probe-char^max_words=0", "--attack", "deepwordbug")
    summary = summary_of(tmp_path / "run")
    scores = [*(attack["worst_case"] for attack in summary["attacks"].values()), summary["worst_case"]]
    assert [(score["value"], score["upper"]) for score in scores] == [(0, 0.9), (0.4, 0.4), (0.4, 0.4)]
    assert any("deepwordbug ran without the meaning guard" in warning for warning in summary["warnings"])
    assert any("had nothing to try on 9 of 10" in warning for warning in summary["warnings"])


def test_intervals():
    wilson = mean_score([1] * 8 + [0] * 2)
    assert (wilson.low, wilson.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert mean_difference([0] * 5).high > 0.3
    assert mean_difference([1] * 30 + [0] * 70).low > 0.15


@pytest.mark.parametrize(("threshold", "status"), [(0.4, 0), (40, 0), (0.41, 1), (41, 1), (101, 2), ("nan", 2)])
def test_the_gate(audit, threshold, status):
    assert audit("keywords", "--fail-under", threshold).status == status


def test_a_failing_example_is_recorded_and_is_never_robust(audit, tmp_path, stored):
    done = audit("raises_on_row_three")
    errors = [row for row in stored(tmp_path / "run") if row["status"] == "error"]
    assert (done.status, len(stored(tmp_path / "run"))) == (0, 10)
    assert [(row["id"], row["error"]) for row in errors] == [("2", "RuntimeError: row three is cursed")]

    audit("raises_under_attack", out="other")
    summary = summary_of(tmp_path / "other")
    assert (summary["errors"], summary["clean"]["value"], summary["worst_case"]["value"]) == (1, 0.9, 0.4)
    assert summary["attacks"]["probe-char"]["success_rate"]["value"] == pytest.approx(4 / 9)


def test_budgets_stop_an_example_and_are_reported(audit, tmp_path, stored):
    assert "ran out of queries on" in audit("keywords", "--max-queries", 5, out="a").out
    assert max(row["queries"] for row in stored(tmp_path / "a")) == 5
    assert "ran out of time on" in audit("slow", "--max-seconds", 0.01, out="b").out


def test_warnings_of_swapped_labels_and_of_a_randomised_model(audit):
    assert "clean accuracy is 10%, and would be 90%" in audit("keywords", "--labels", "1,0", out="a").out
    assert "The model is randomised" in audit("noisy", out="b").out
    assert not any(word in audit("keywords").out for word in ("randomised", "wrong way"))


def test_truncation_is_reported(audit, tiny_folder):
    assert "10 of 10 texts were truncated" in audit(tiny_folder(window=4)).out


def test_names_and_numbers_as_labels(audit, reviews, tmp_path):
    named = tmp_path / "named.csv"
    named.write_text(reviews.read_text().replace(",1\n", ",POS\n").replace(",0\n", ",neg\n"))
    for out, model, data, options in [
        ("a", "names_only", named, []),
        ("b", "numbers_only", reviews, []),
        ("c", "keywords", named, ["--labels", "neg,pos"]),
        ("d", "names_only", reviews, ["--labels", "negative,positive"]),
    ]:
        audit(model, *options, data=data, out=out)
        assert summary_of(tmp_path / out)["clean"]["value"] == 0.9
    for model, data in [("keywords", named), ("names_only", reviews)]:
        done = audit(model, data=data)
        assert (done.status, "--labels" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--attack", "probe-chr"], "Unknown attack 'probe-chr'"),
        (["--attack", "probe-char^nope=1"], "has no option 'nope'"),
        (["--attack", "add-any"], "This is a classifier"),
        (["--attack", "input-reduction"], "does not seek a wrong answer"),
        (["--language", "xx"], "Unknown language 'xx'"),
        (["--text-column", "body"], "has no column 'body'"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_run(audit, tmp_path, options, message):
    done = audit("keywords", *options)
    assert (done.status, message in done.err, "Traceback" in done.err) == (2, True, False)
    assert not (tmp_path / "run").exists()


def test_data_in_the_model_s_place_is_named_and_only_our_own_empty_folders_go(cli, reviews, tmp_path):
    (tmp_path / "mine").mkdir()
    for out in ("mine", "mine/new/run"):
        done = cli("audit", reviews, "--out", tmp_path / out)
        assert (done.status, "the model comes before the data" in done.err) == (2, True)
    assert [path.name for path in (tmp_path / "mine").iterdir() if path.name != ".lock"] == []


def test_the_sample_depends_on_the_seed_and_not_on_the_order(audit, reviews, tmp_path, stored):
    header, *rows = reviews.read_text().splitlines()
    (backwards := tmp_path / "backwards.csv").write_text("\n".join([header, *rows[::-1]]))
    for out, data, seed in [("a", reviews, 0), ("b", backwards, 0), ("c", reviews, 1)]:
        audit("keywords", "-n", 4, "--seed", seed, "--attack", "deepwordbug", data=data, out=out)
    a, b, c = ({row["original"]["text"]: row["perturbed"] for row in stored(tmp_path / out)} for out in "abc")
    assert a == b
    assert len(a) == 4
    assert a.keys() != c.keys()


@pytest.mark.parametrize("cut", [1, 40, 2000])
def test_a_torn_last_line_is_redone(audit, tmp_path, stored, cut):
    audit("keywords")
    whole, path = stored(tmp_path / "run"), tmp_path / "run/results.jsonl"
    path.write_bytes(path.read_bytes()[:-cut])
    assert "Resuming" in audit("keywords").err
    assert stored(tmp_path / "run") == whole


@pytest.mark.parametrize(
    ("old", "new"),
    [('{"id', '{{"id'), ('"score": ', '"score": 7'), ('"passes": ', '"passes": -'), ("\n", "\r")],
)
def test_a_damaged_line_is_named_and_nothing_is_dropped(audit, tmp_path, old, new):
    audit("keywords")
    path = tmp_path / "run/results.jsonl"
    first, rest = path.read_text().split("\n", 1)
    path.write_bytes(damaged := f"{first}\n{rest.replace(old, new)}".encode())
    done = audit("keywords")
    assert (done.status, "line 2 is damaged" in done.err, path.read_bytes()) == (2, True, damaged)


@pytest.mark.parametrize(("how", "status"), [("SIGKILL", -9), ("SIGINT", 130), ("full disk", 3)])
@pytest.mark.slow
def test_a_run_that_is_cut_short_resumes_to_the_same_results(audit, reviews, tmp_path, stored, how, status):
    audit("mortal", out="unbroken")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000));"
    # A job that a shell starts in the background is deaf to Ctrl-C.
    hear = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
    code = f"import textattack; {limit if how == 'full disk' else hear} from textattack_probe.cli import main; main()"
    environment = {"TOY_MARKER": str(tmp_path / "marker"), "TOY_SIGNAL": how} if how != "full disk" else {}
    command = [sys.executable, "-c", code, "audit", "tests.toys:mortal", reviews, *CHAR, "--out", tmp_path / "run"]
    # Another hash seed than this process has.
    broken = subprocess.run(
        command, env=os.environ | environment | {"PYTHONHASHSEED": str(len(how))}, capture_output=True, text=True
    )
    assert (broken.returncode, "Traceback" in broken.stderr) == (status, False)
    assert 0 < (tmp_path / "run/results.jsonl").read_text().count("\n") < 10
    assert audit("mortal").status == 0
    assert stored(tmp_path / "run") == stored(tmp_path / "unbroken")


def test_any_change_is_refused_with_its_reason(audit, reviews, tmp_path, monkeypatch):
    audit("by_environment")
    before = (tmp_path / "run/results.jsonl").read_bytes()
    (edited := tmp_path / "edited.csv").write_text(reviews.read_text().replace("row ten", "row 10"))
    refusals = {
        "--seed (it was 0, and is now 1)": audit("by_environment", "--seed", 1),
        "the number of examples": audit("by_environment", "-n", 5),
        "the attacks": audit("by_environment", "--attack", "deepwordbug"),
        "--max-queries": audit("by_environment", "--max-queries", 9),
        "the data": audit("by_environment", data=edited),
        "the model.": audit("sturdy"),
    }
    monkeypatch.setenv("TOY_FLIPPED", "1")
    refusals["the model (it now answers"] = audit("by_environment")
    for reason, done in refusals.items():
        assert (done.status, f"What has changed: {reason}" in done.err) == (2, True), done.err
    assert (tmp_path / "run/results.jsonl").read_bytes() == before


def test_retrained_weights_in_the_same_folder_are_refused(audit, tiny, tiny_folder):
    folder = tiny_folder()
    assert audit(folder).status == audit(folder).status == 0
    model = tiny()[0]
    model.classifier.bias.data += 1e-4
    model.save_pretrained(folder)
    assert "What has changed: the model" in audit(folder).err


def test_a_second_process_and_a_stranger_s_files_are_refused(audit, tmp_path):
    (tmp_path / "run").mkdir()
    with locked(tmp_path / "run"):
        assert "Another process is working in" in audit("keywords").err
    (tmp_path / "run/report.html").write_text("mine")
    assert audit("keywords").status == 2
    assert (tmp_path / "run/report.html").read_text() == "mine"


@pytest.mark.slow
def test_no_arguments_audits_the_reference_classifier(cli, tmp_path, monkeypatch, stored):
    monkeypatch.chdir(tmp_path)
    assert cli("audit", "-n", 1, "--max-queries", 40).status == 0
    (folder,) = (tmp_path / "probe-runs").iterdir()
    assert [row["attack"] for row in stored(folder)] == ["probe-char", "probe-min-edit", "probe-word"]
    assert all(row["heat"] for row in stored(folder))
    assert all(
        o["settings"]["preserve_meaning"] for o in json.loads((folder / "run.json").read_text())["threats"].values()
    )
