"""`export --format review`, and `report` with people's verdicts."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from textattack_probe.metrics.summary import summarise
from textattack_probe.runs.store import Run

STORED = Path(__file__).parents[1] / "check/format-2"


@pytest.fixture
def run(check, cli, tmp_path):
    """Four rows fall to one typo, and a fifth to two."""
    check("keywords", "--threat", "typos:1", "--threat", "typos:2", "--fail-under", "0.6")
    assert "Wrote 5 adversarial texts" in cli("export", tmp_path / "run", "--format", "review").out
    return tmp_path / "run"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def scores(folder, path=None):
    threats = summarise(Run(folder, path)).threats
    return {name: (one.value, one.upper, one.broken, one.undecided) for name, one in threats.items()}


def test_a_text_has_one_row_however_many_threats_it_broke(run):
    rows = rows_of(run / "review.csv")
    assert sorted(row["threat"] for row in rows) == ["typos:1 typos:2"] * 4 + ["typos:2"]
    first = next(row for row in rows if row["id"] == "0")
    assert (first["original"], first["verdict"]) == ("great film row one", "")
    assert first["change"].startswith("great")
    assert scores(run) == {"typos:1": (0.5, 0.5, 5, 0), "typos:2": (0.4, 0.4, 6, 0)}


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_rejected_text_leaves_its_example_undecided(run, cli, encoding, delimiter):
    verdicts = {"0": " Reject", "2": "accept", "8": "rejected"}
    rows = [row | {"verdict": verdicts.get(row["id"], "")} for row in rows_of(run / "review.csv")]
    save(run / "review.csv", rows[::-1], encoding, delimiter=delimiter)
    before = (run / "results.jsonl").read_bytes()
    assert scores(run) == {"typos:1": (0.5, 0.6, 4, 1), "typos:2": (0.4, 0.6, 4, 2)}
    said = " ".join(cli("report", run).out.split())
    assert "accepts 1 and rejects 2" in said
    assert "Gate inconclusive: typos:1 is 50.0% to 60.0%" in said
    assert "its text was rejected in the review" in (run / "report.html").read_text()
    assert (run / "results.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"verdict": "maybe"}, "line 7: the verdict 'maybe' must be accept, reject or empty"),
        ({"key": "r12"}, "line 7: the key 'r12' is of no success of this run"),
        ({"verdict": "reject"}, "line 7: an earlier row gives the same text the opposite verdict"),
    ],
)
def test_a_bad_row_is_named(run, cli, tmp_path, change, message):
    rows = [row | {"verdict": "accept"} for row in rows_of(run / "review.csv")]
    save(tmp_path / "edited.csv", [*rows, rows[0] | change])
    done = cli("report", run, "--review", tmp_path / "edited.csv")
    assert done.status == 2
    assert message in " ".join(done.err.split())


def test_verdicts_are_never_overwritten(run, cli):
    assert "may hold somebody's verdicts" in cli("export", run, "--format", "review").err
    assert "review belongs" in cli("export", run, "--format", "csv", "--out", run / "review.csv").err


def test_a_formula_stays_text(check, cli, tmp_path):
    (data := tmp_path / "formulas.csv").write_text('text,label\n"=SUM(A1) great",1\nawful,0\n')
    check("keywords", data=data)
    cli("export", tmp_path / "run", "--format", "review")
    (row,) = rows_of(tmp_path / "run/review.csv")
    assert row["original"] == "'=SUM(A1) great"
    assert row["adversarial"].startswith("'=")


def test_a_stored_review_opens_whole(tmp_path):
    folder = shutil.copytree(STORED / "tricks", tmp_path / "run")
    unreviewed, after = scores(folder), scores(folder, STORED / "tricks-review.csv")
    assert sum(one[2] for one in unreviewed.values()) - sum(one[2] for one in after.values()) == 1
    assert sum(one[3] for one in after.values()) == 1


@pytest.mark.parametrize("command", [["report"], ["export", "--format", "review"], ["export", "--format", "squad"]])
def test_reading_a_run_loads_neither_torch_nor_textattack(tmp_path, command):
    folder = shutil.copytree(STORED / ("unlabelled-reader" if "squad" in command else "tricks"), tmp_path / "run")
    script = "import sys\nfrom textattack_probe.cli import main\ntry: main()\n"
    script += "finally: print({'torch', 'textattack'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", script, *command, folder], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("set()\n")


def test_a_review_holds_in_every_command(run, cli, check, summary, tiny_folder, reviews, tmp_path):
    save(run / "review.csv", [row | {"verdict": "reject"} for row in rows_of(run / "review.csv")])
    assert "Wrote 0 adversarial texts" in cli("export", run, "--format", "csv").out
    transferred = " ".join(cli("transfer", run, "--model", "tests.toys:keywords").out.split())
    assert "typos:1 50.0% to 90.0% (24–98) 50.0% to 90.0% (24–98)" in transferred
    trained = cli("defend", "augment", tiny_folder(), reviews, "--from-run", run, "--out", tmp_path / "out")
    assert "holds no adversarial text" in trained.err
    cli("report", run)
    assert (summary()["verdict"], "Gate inconclusive" in (run / "summary.md").read_text()) == ("inconclusive", True)
    assert check("keywords", "--threat", "typos:1", "--threat", "typos:2", "--fail-under", "0.6").status == 4
    assert "its text was rejected in the review" in (run / "report.html").read_text()
    (run / "review.csv").unlink()
    assert "Gate failed" in cli("report", run).out
    assert summary()["verdict"] == "failed"


def test_no_command_replaces_a_file_that_it_did_not_write(run, cli, reviews, tmp_path):
    before = reviews.read_bytes()
    (page := tmp_path / "index.html").write_text("mine")
    for command in (["export", run, "--format", "csv", "--out", reviews], ["report", run, "--out", page]):
        assert "--force" in cli(*command).err
    assert (reviews.read_bytes(), page.read_text()) == (before, "mine")
    for options in (["--force"], [], ["--successes-only"]):
        assert cli("export", run, "--format", "jsonl" if options else "csv", "--out", reviews, *options).status == 0
    assert cli("report", run, "--out", page, "--force").status == cli("report", run, "--out", page).status == 0
