"""A run's folder. Results are appended as they finish, and a torn last line is only a result that is still to come."""

import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.runs.records import (
    CHECK_FORMAT,
    GATE,
    JUNIT,
    MARKDOWN,
    OTHERS,
    PAGE,
    SUMMARY,
    Plan,
    Reason,
    Result,
    as_stored,
)
from textattack_probe.tasks import TASKS
from textattack_probe.utils.files import read_versioned, replacing

_STATUSES = ("succeeded", "failed", "skipped", "error")
# What must stay the same for a run to go on, in the order in which a user would want to hear of a difference.
_SETTINGS = {
    "task": "the task or --score",
    "detect": "--detect",
    "thresholds": "--threshold",
    "multi_label": "whether the model is multi-label",
    "no_answer": "whether the reader may give no answer",
    "seed": "--seed",
    "examples": "the number of examples",
    "threats": "the threats or their versions",
    "effort": "--effort",
    "language": "--language",
    "language_supported": "--language",
    "keep": "--keep",
    "padding": "the sentences of --padding",
    "labelled": "whether the labels are used",
    "attacks": "the attacks or their options",
    "max_queries": "--max-queries",
    "max_seconds": "--max-seconds",
    "labels": "the labels",
    "data_digest": "the data",
    "sample_digest": "the sample",
    "model_digest": "the model",
    "option_files": "a file that an attack's option names",
}


class Run:
    """A check's or an audit's folder, opened for reading. Another process may still be writing to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.results_path = folder / "results.jsonl"
        self.plan = _read_plan(folder / "run.json")

    def part(self, name: str) -> "Run | None":
        """One of the runs inside a defended model's, if it has begun."""
        return Run(self.folder / name) if self.plan.defended and (self.folder / name / "run.json").exists() else None

    def others(self) -> "Run | None":
        """A detector's answers to the rows of other classes, if the data has any."""
        return Run(self.folder / OTHERS) if self.plan.detect and (self.folder / OTHERS / "run.json").exists() else None

    def results(self) -> Iterator[Result]:
        """One at a time, so that memory does not grow with the run."""
        if not self.results_path.exists():
            return
        seen = set()
        with self.results_path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.strip():
                    continue
                try:
                    result = self._parse(line)
                    if (key := hash((result.id, result.name))) in seen:
                        raise ValueError(f"a second result for {result.id!r}")
                except (ValueError, TypeError, RecursionError) as error:
                    if not line.endswith(b"\n") and b"\r" not in line:  # We write no \r, so that is no torn line.
                        return
                    raise ProbeError(
                        f"{self.results_path}, line {number} is damaged ({first_line(error)}). Delete that line and "
                        "run the command again, which will redo it."
                    ) from error
                seen.add(key)
                yield result

    def _parse(self, line: bytes) -> Result:
        result = Result(**json.loads(line))
        if result.name not in self.plan.names or result.status not in _STATUSES or result.gap not in (None, *Reason):
            raise ValueError("it is not a result of this run")
        if not list(result.original) == list(result.perturbed) == self.plan.columns:
            raise ValueError("it has other columns than this run")
        for score in (result.clean_score, result.score, result.clean_exact, result.exact):
            if not (result.status == "error" if score is None else isinstance(score, int | float) and 0 <= score <= 1):
                raise ValueError(f"{score!r} is not a score from 0 to 1")
        costs = result.word_edits, result.character_edits, result.queries, result.passes, result.seconds
        if not all(
            isinstance(cost, int | float) and 0 <= cost < math.inf for cost in (*costs, result.screening_passes)
        ):
            raise ValueError("its counts are not all numbers")
        return result

    def write_json(self, name: str, content: Any) -> None:
        with replacing(self.folder / name) as file:
            json.dump(content, file, indent=1, allow_nan=False)

    def _line(self, result: Result) -> str:
        return json.dumps(as_stored(result, self.plan), allow_nan=False) + "\n"

    def discard(self, unwanted: Callable[[Result], bool]) -> None:
        """Remove results, so that they are made again. The file is replaced whole or not at all."""
        if any(map(unwanted, self.results())):
            with replacing(self.results_path) as file:
                file.writelines(self._line(result) for result in self.results() if not unwanted(result))

    def forget_verdict(self) -> None:
        """A check that stops halfway must not leave an earlier pass for CI to read."""
        for name in (SUMMARY, GATE, PAGE, MARKDOWN, JUNIT):
            (self.folder / name).unlink(missing_ok=True)

    @contextmanager
    def appending(self) -> Iterator[Callable[[Result], None]]:
        """A function that adds a result. Each goes to the operating system at once, so `kill -9` loses none."""
        with self.results_path.open("a+b", buffering=0) as file:
            self._mend_end(file.fileno())

            def append(result: Result) -> None:
                line = self._line(result).encode()
                while line:
                    line = line[file.write(line) :]

            yield append
            os.fsync(file.fileno())

    def _mend_end(self, descriptor: int) -> None:
        whole = 0
        with self.results_path.open("rb") as file:
            for line in file:
                if not line.endswith(b"\n"):
                    try:
                        self._parse(line)
                    except (ValueError, TypeError, RecursionError):
                        os.ftruncate(descriptor, whole)
                    else:
                        os.write(descriptor, b"\n")
                whole += len(line)


def _read_plan(path: Path) -> Plan:
    if not path.is_file():
        raise ProbeError(f"{path.parent} is not the folder of a check or an audit: it has no run.json.")
    try:
        plan = Plan(**read_versioned(path, CHECK_FORMAT))
        if plan.task not in TASKS or not plan.names:
            raise TypeError("it names no task, or nothing to attack with")
    except TypeError as error:
        raise ProbeError(f"{path} is damaged: {first_line(error)}") from error
    return plan


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands out. The operating system frees the lock when its process dies."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        made = list(takewhile(lambda path: not path.exists(), [folder, *folder.parents]))
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise ProbeError(f"Another process is working in {folder}. Wait for it, or choose another --out.") from None
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise ProbeError(
            f"Cannot use {folder} as --out: {error.strerror}. Name a folder that you can write to."
        ) from error
    try:
        yield
    finally:
        with suppress(OSError):  # A refused command leaves no empty folder behind.
            if made and [path.name for path in folder.iterdir()] == [".lock"]:
                (folder / ".lock").unlink()
                for path in made:
                    path.rmdir()
        lock.release()


def open_run(folder: Path, plan: Plan) -> Run:
    """Start a run, or take up the one that is there if it has the same plan."""
    if not (folder / "run.json").exists():
        for name in ("results.jsonl", SUMMARY, PAGE, *((GATE, MARKDOWN, JUNIT) if plan.threats else ())):
            if (folder / name).exists():
                raise ProbeError(f"{folder} holds a {name} that no run of ours wrote. Choose another --out.")
        with replacing(folder / "run.json") as file:
            json.dump(as_stored(plan, plan), file, indent=1)
    run = Run(folder)
    if bool(run.plan.threats) != bool(plan.threats):
        raise changed(folder, "the command (check or audit)")
    stored, planned = _settings(run.plan), _settings(plan)
    if run.plan.no_answer is None and not plan.no_answer_given:  # Release 0.1.0 made this guess, and did not store it.
        planned["no_answer"] = None
    for name, subject in _SETTINGS.items():
        if (old := stored.get(name)) != (new := planned.get(name)):
            values = (
                f" (it was {old}, and is now {new})"
                if isinstance(old, int | float | list) and name != "padding"
                else ""
            )
            raise changed(folder, subject + values)
    return run


def _settings(plan: Plan) -> dict[str, Any]:
    """As they would be read back, so tuples become lists. A threat's wording may change."""
    stored: dict[str, Any] = json.loads(json.dumps(asdict(plan)))
    versions = {name: threat["version"] for name, threat in plan.threats.items()}
    return stored | {"threats": versions, "effort": plan.effort}


def changed(folder: Path, subject: str) -> ProbeError:
    return ProbeError(
        f"{folder} holds another run. What has changed: {subject}. Choose another --out, or delete the folder."
    )
