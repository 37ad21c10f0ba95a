"""The entry point of the benchmarks."""

import importlib
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPTS = {path.name for path in ROOT.glob("benchmarks/*.py") if "__main__" in path.read_text()} - {"run_all.py"}


@pytest.fixture
def run_all(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("run_all")


def test_it_runs_every_script_and_the_docs_name_no_other(run_all):
    assert {command.split()[0] for one in run_all.BENCHMARKS.values() for command in one.commands} == SCRIPTS
    docs = "".join((ROOT / "docs" / page).read_text() for page in ("benchmarks.md", "reproductions.md"))
    assert set(re.findall(r"`(\w+\.py) DATA", docs)) <= SCRIPTS


def test_every_script_imports(run_all):
    assert all(importlib.import_module(name.removesuffix(".py")).__doc__ for name in SCRIPTS)


def test_it_keeps_finished_tables_and_repeats_only_what_failed(run_all, tmp_path, monkeypatch):
    """The script notes each call, and prints the data file that is named as its table."""
    (tmp_path / "echo.py").write_text(
        "import pathlib, sys\n"
        "data, table = pathlib.Path(sys.argv[1]), sys.argv[2]\n"
        "print(table, file=(data / 'calls').open('a'), flush=True)\n"
        "print((data / table).read_text())\n"
    )
    monkeypatch.setattr(run_all, "SCRIPTS", tmp_path)
    monkeypatch.setattr(run_all, "BENCHMARKS", {name: run_all.Benchmark(1, [f"echo.py {name}"]) for name in "ab"})
    monkeypatch.setattr("harness.source_digest", lambda: "digest")
    monkeypatch.setattr(sys, "argv", ["run_all.py", str(tmp_path), "--out", str(tmp_path)])
    tables = tmp_path / "digest/tables"

    (tmp_path / "a").write_text("| 1 |")
    with pytest.raises(SystemExit, match="1 of 2 benchmarks failed"):
        run_all.main()
    assert [path.name for path in tables.glob("*.md")] == ["a.md"]
    assert "FileNotFoundError" in (tables / "b.log").read_text()

    (tmp_path / "b").write_text("| 2 |")
    run_all.main()
    assert sorted((tmp_path / "calls").read_text().split()) == ["a", "b", "b"]
    assert (tables / "b.md").read_text() == "`echo.py b`\n| 2 |\n"
