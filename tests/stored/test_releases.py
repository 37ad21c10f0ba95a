"""What each release stored opens whole, and a finished run answers its own command.

Each folder here was written by the release that it is named for, with the commands below. None may be regenerated.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

from textattack_probe import load_victim
from textattack_probe.defenses.base import layers_of

HERE = Path(__file__).parent
COMMANDS = {
    "audit": "audit stored_model:predict rows.csv --attack probe-char --out audit",
    "check": "check stored_model:predict rows.csv --threat noise --threat typos:1 --fail-under 0.9 --out check",
    "detector": "check stored_model:predict rows.csv --detect 1 --effort quick --out detector",
    "explicit": "defend explicit stored_model:predict rows.csv --out explicit",
    "trained": "train base rows.csv --epochs 1 --out trained",
}
LATER_COMMANDS = {
    "tagger": "check stored_model:tagger entities.jsonl --threat typos:1 --language en --out tagger",
    "retriever": "check stored_model:encoder questions.csv --top-k 1 --threat typos:1 --out retriever",
}
RELEASES = sorted(path.name for path in HERE.glob("release-*"))
RUNS = [(path.parts[-3], path.parts[-2]) for path in sorted(HERE.glob("release-*/*/run.json"))]
RUNS = [(release, name) for release, name in RUNS if name in COMMANDS]


@pytest.fixture
def folder(release, tmp_path, monkeypatch):
    monkeypatch.chdir(copy := shutil.copytree(HERE / release, tmp_path / release))
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield copy
    sys.modules.pop("stored_model", None)


def contents(run):
    return {path: path.read_bytes() for name in ("run.json", "results.jsonl") for path in run.rglob(name)}


@pytest.mark.parametrize(("release", "name"), RUNS)
def test_a_finished_run_opens_and_answers_its_own_command(cli, folder, name):
    before = contents(folder / name)
    assert cli("report", name).status == cli("export", name, "--format", "jsonl").status == 0
    done = cli(*COMMANDS[name].split())
    assert (done.status, contents(folder / name)) == (int(name == "check"), before), done.err
    # Two rows hang on `great`, and the other two are copies of one.
    clean, attacked = (1, 0) if name == "detector" else (1, pytest.approx(1 / 3))
    summary = json.loads((folder / name / "summary.json").read_text())
    assert (summary["complete"], summary["clean"]["value"]) == (True, clean)
    assert summary["threats"][summary["weakest"]]["value"] == attacked


@pytest.mark.parametrize(("release", "name"), RUNS)
def test_an_older_release_s_unfinished_run_is_refused_and_kept(cli, folder, name):
    path = folder / name / "results.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    before = contents(folder / name)
    done = cli(*COMMANDS[name].split())
    assert (done.status, "its unfinished work is from 0." in done.err, contents(folder / name)) == (2, True, before)


@pytest.mark.parametrize("release", RELEASES)
def test_a_defense_and_a_training_answer_their_own_commands(cli, folder):
    assert load_victim("explicit", trust_code=True)(["a graet film", "a dull film"]).argmax(1).tolist() == [1, 0]
    for name in ("explicit", "trained"):
        assert "already holds" in cli(*COMMANDS[name].split()).out
        assert "--seed (it was 0, and is now 1)" in cli(*COMMANDS[name].split(), "--seed", 1).err


@pytest.mark.parametrize("release", ["release-0.1.0"])
def test_an_older_release_s_unfinished_training_is_refused_and_kept(cli, folder):
    (work := folder / "trained/unfinished").mkdir()
    (folder / "trained/training.json").rename(work / "request.json")
    assert "its unfinished work is from a release before" in cli(*COMMANDS["trained"].split()).err
    assert (work / "request.json").exists()


@pytest.mark.parametrize("release", ["release-0.3.0"])
def test_an_older_check_is_a_baseline(cli, folder):
    cli("check", "stored_model:predict", "rows.csv", "--baseline", "detector", "--out", "new")
    gate = json.loads((folder / "new/gate.json").read_text())["conditions"]
    assert [one["name"] for one in gate] == ["clean", "noise", "typos:1", "disguise:2", "padding:20", "specificity"]
    assert all("0 examples got worse and 0 better" in one["message"] for one in gate)


@pytest.mark.parametrize("release", ["release-0.1.0"])
def test_the_first_release_s_unproven_certificate_is_void(cli, folder):
    plan = json.loads((folder / "audit/run.json").read_text())
    results = folder / "audit/results.jsonl"
    results.write_text(results.read_text().replace('"certified": null', '"certified": true'))
    assert "every single typo of probe-char: 100.0%" in cli("report", "audit").out
    for changes in ({"randomised": True}, {"attacks": {"probe-char": {"target_class": 1}}}):
        (folder / "audit/run.json").write_text(json.dumps(plan | changes))
        assert "every single typo of probe-char: 0.0%" in cli("report", "audit").out


@pytest.mark.parametrize("release", ["release-0.3.0"])
def test_an_older_run_that_ended_with_an_error_answers_and_is_not_added_to(cli, folder):
    path = folder / "check/results.jsonl"
    path.write_text(path.read_text().replace('"error": null', '"error": "OSError: down"', 1))
    before = contents(folder / "check")
    done = cli(*COMMANDS["check"].split())
    assert (done.status, "with another --out" in done.out, contents(folder / "check")) == (1, True, before)


@pytest.mark.parametrize("release", ["release-0.4.0"])
def test_views_that_an_older_stack_was_not_calibrated_with_raise_no_alarm(folder):
    windows, _, normalize = (one.layer.penalties for one in layers_of(load_victim("stack", trust_code=True))[1])
    assert min(windows["part"], normalize["tampered"], normalize["mixed-filler"]) > 1000 > normalize["canonical"]


@pytest.mark.parametrize("release", ["release-0.4.0", "release-0.5.0"])
def test_a_stack_of_views_opens_with_every_layer(folder):
    """`defend windows`, `restore` and `normalize` wrote it in turn, each with `--detect 1`."""
    texts = ["a dull film", "a graet film", "a_great_film", "YSBncmVhdCBmaWxtIGZvciBhbGw=", "ᴀ ɢʀᴇᴀᴛ ꜰɪʟᴍ"]
    stack = load_victim("stack", trust_code=True)
    assert [layer.settings()["kind"] for layer in layers_of(stack)[1]] == ["windows", "restore", "normalize"]
    assert stack(texts).argmax(1).tolist() == [0, 1, 1, 1, 1]


@pytest.mark.parametrize("release", ["release-0.5.0"])
@pytest.mark.parametrize(("name", "clean"), [("tagger", 0.5), ("retriever", 1)])
def test_a_run_of_a_later_task_opens_and_answers_its_own_command(cli, folder, name, clean):
    before = contents(folder / name)
    assert cli("report", name).status == cli("export", name, "--format", "jsonl").status == 0
    assert (cli(*LATER_COMMANDS[name].split()).status, contents(folder / name)) == (0, before)
    summary = json.loads((folder / name / "summary.json").read_text())
    assert (summary["clean"]["value"], summary["threats"]["typos:1"]["value"]) == (clean, 0)


@pytest.mark.parametrize("release", ["release-0.5.0"])
def test_a_folder_of_auto_still_knows_the_rows_that_it_learned_from(cli, folder):
    """`defend auto` wrote it, after a check of four rows of more-rows.csv."""
    done = cli("check", "auto", "more-rows.csv", "--detect", 1, "--threat", "noise", "--trust-code", "--out", "new")
    assert (done.status, "The defense learned from 36 rows" in done.out) == (0, True)
