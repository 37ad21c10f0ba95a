import csv
import errno
import json
import shutil
from pathlib import Path

import pytest

from tests import toys
from textattack_probe import load_dataset, squad

AWKWARD = [
    'a [[b]], "c"\ngreat film',
    "=1+1 is great",
    "<script>great film</script>",
    "'=quoted great film",
    " -great\r\nfilm ",
]


@pytest.fixture
def runs(cli, reviews, tmp_path):
    for model in ("keywords", "sturdy"):
        cli("audit", f"tests.toys:{model}", reviews, "--attack", "probe-char", "--out", tmp_path / model)
    return tmp_path / "keywords", tmp_path / "sturdy"


def line_with(text, start):
    return " ".join(next(line for line in text.splitlines() if start in line).split())


def test_runs_side_by_side(cli, runs, tmp_path):
    done = cli("report", *runs, "--out", tmp_path / "both.html")
    assert line_with(done.out, "worst case").startswith("worst case 40.0% (17–69) 90.0% (60–98) +50.0 (")
    assert "+50.0 (" in (tmp_path / "both.html").read_text()


def test_an_unfinished_run_says_so_and_pairs_what_it_has(cli, runs, tmp_path):
    path = runs[1] / "results.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:4]) + '{"id": "torn')
    out = cli("report", *runs, "--out", tmp_path).out
    assert "unfinished: 4 of 10" in out
    assert "shares 4 examples" in out


def test_the_transfer_matrix(cli, runs):
    out = cli("transfer", *runs, "--model", "tests.toys:keywords", "--model", "tests.toys:sturdy").out
    assert line_with(out, "keywords: probe-char").endswith("40.0% (17–69) 40.0% (17–69) 90.0% (60–98)")
    assert line_with(out, "sturdy: clean").endswith("90.0% (60–98) 90.0% (60–98) 90.0% (60–98)")


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_awkward_texts_survive_export_and_scoring(cli, tmp_path, stored, kind):
    (data := tmp_path / "data.jsonl").write_text("".join(json.dumps({"text": t, "label": 1}) + "\n" for t in AWKWARD))
    cli("audit", "tests.toys:keywords", data, "--attack", "probe-char", "--out", tmp_path / "run")
    assert "Wrote 5 adversarial texts" in cli("export", tmp_path / "run", "--format", kind).out
    path = tmp_path / f"run/adversarial.{kind}"
    rows = [(texts["text"], label) for texts, label in load_dataset(path)[:]]
    assert sorted(rows) == sorted((row["perturbed"]["text"], 1) for row in stored(tmp_path / "run"))
    assert toys.numbers_only([text for text, _ in rows]) == [0] * 5
    if kind == "csv":
        cells = [cell for row in csv.reader(path.open(encoding="utf-8-sig", newline="")) for cell in row]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@pytest.mark.slow
def test_a_reader_s_run_in_every_format(cli, tmp_path):
    row = {"question": "When did Ada move to Paris?", "context": "Ada moved to Paris in 1850.", "answers": ["1850"]}
    (data := tmp_path / "data.jsonl").write_text(json.dumps(row))
    assert "F1 (95%)" in cli("audit", "tests.toys:last_number", data, "--out", tmp_path / "run").out
    for kind in ("squad", "csv", "jsonl"):
        cli("export", tmp_path / "run", "--format", kind, "--out", tmp_path / kind)
        examples = load_dataset(tmp_path / kind).examples
        assert len(examples) == (4 if kind == "squad" else 3)
        assert all(e.texts[1][e.truth.starts[0] :].startswith("1850") for e in examples)
    assert squad.score(toys.last_number, tmp_path / "squad").adversarial_f1 == 0
    out = cli("transfer", tmp_path / "run", "--model", "tests.toys:last_number").out
    assert line_with(out, "add-sent-mod").endswith("100.0% (21–100) 100.0% (21–100)")


def test_bad_requests(cli, runs, tmp_path):
    for arguments, message in [
        (["report", tmp_path], "not the folder of a check or an audit"),
        (["export", runs[0], "--format", "squad"], "Use csv or jsonl"),
        (["export", runs[0], "--format", "jsonl", "--out", runs[0] / "results.jsonl"], "is part of the run"),
    ]:
        done = cli(*arguments)
        assert (done.status, message in done.err) == (2, True)
    plan = runs[0] / "run.json"
    plan.write_text(plan.read_text().replace('"format_version": 5', '"format_version": 99'))
    assert "format version 99" in cli("report", runs[0]).err


@pytest.mark.parametrize(("name", "worst"), [("classifier", "40.0%"), ("reader", "0.0%"), ("defended", "90.0%")])
def test_runs_stored_in_format_1_still_open(cli, tmp_path, name, worst):
    """These folders were written by release 0.1.0 and must never be regenerated."""
    run = shutil.copytree(Path(__file__).with_name("format-1") / name, tmp_path / name)
    assert line_with(cli("report", run).out, "worst case").startswith(f"worst case {worst}")
    assert cli("export", run, "--format", "jsonl").status == 0


def test_a_run_that_cannot_be_written_to_suggests_out(cli, audit, tmp_path, monkeypatch):
    def read_only(path, mode="r", *others, _open=Path.open, **options):
        if mode == "w":
            raise OSError(errno.EROFS, "Read-only file system", str(path))
        return _open(path, mode, *others, **options)

    audit("keywords", "-n", 1)
    monkeypatch.setattr(Path, "open", read_only)
    done = cli("report", tmp_path / "run")
    assert (done.status, "report.html: Read-only file system. Name another place with --out" in done.err) == (2, True)


@pytest.mark.parametrize("command", [["audit", "--attack", "add-any^num_words=1"], ["check", "--threat", "noise"]])
def test_whether_a_reader_may_give_no_answer_is_set_stored_and_shown(cli, tiny_folder, tmp_path, command):
    command = [*command, tiny_folder(head="ForQuestionAnswering"), "sample-questions", "-n", 1, "--max-queries", 3]
    assert "That was guessed" in cli(*command, "--out", tmp_path / "guessed").out
    assert "The reader may give no answer.\n" in cli(*command, "--out", (run := tmp_path / "run"), "--no-answer").out
    assert json.loads((run / "run.json").read_text())["decision"]["no_answer"] is True
    assert "The reader may give no answer." in (run / "report.html").read_text()
    assert "--no-answer (it was True, and is now False)" in cli(*command, "--out", run, "--must-answer").err
