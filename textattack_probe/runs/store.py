"""A run's folder. Results are appended as they finish, and a torn last line is only a result that is still to come."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from itertools import takewhile
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.runs import migrations
from textattack_probe.runs.formats import DAMAGE, Stored, read_record, write_record
from textattack_probe.runs.plan import Plan, Study
from textattack_probe.runs.records import (
    DERIVED,
    FINGERPRINT,
    HARMLESS_PARTS,
    LATENCY,
    OTHERS,
    PLAN,
    RESULTS,
    REVIEW,
    WINDOW,
    Result,
)
from textattack_probe.runs.review import Review, read_review
from textattack_probe.tasks import TASKS
from textattack_probe.utils.files import replacing


class Run:
    """A run's folder, opened for reading. Another process may still be writing to it.

    Args:
        review: A file of verdicts. By default the run's own review.csv counts, if it has one.
    """

    def __init__(self, folder: Path, review: Path | None = None) -> None:
        if not (folder / PLAN).is_file():
            raise ProbeError(f"{folder} is not the folder of a check or an audit: it has no {PLAN}.")
        self.folder = folder
        self.results_path = folder / RESULTS
        self.plan = read_record(folder / PLAN, Plan, migrations.plan)
        if self.plan.task not in TASKS or not self.plan.threats:
            raise ProbeError(f"{folder / PLAN} is damaged: it names no task, or nothing to attack with.")
        self.is_closed = False  # Whether another release finished it, so that not even an error is tried again.
        self.review: Review | None = None
        if review or (folder / REVIEW).exists():
            self.review = read_review(review or folder / REVIEW, self.plan, self.stored_results())

    def part(self, name: str) -> "Run | None":
        """Return one of the runs inside this one, if it has begun."""
        expected = self.plan.task_rules.has_others if name in HARMLESS_PARTS else self.plan.model.defended
        if not (expected and (self.folder / name / PLAN).exists()):
            return None
        part = Run(self.folder / name)
        if name not in HARMLESS_PARTS:  # A rejected text is no evidence where it was replayed either.
            part.review = part.review or self.review
        return part

    def others(self) -> "Run | None":
        """Return a detector's answers to the rows of other classes, if the data has any."""
        return self.part(OTHERS)

    def read(self, name: str, kind: type[Stored]) -> Stored | None:
        """Return one of the run's smaller files, if it is there."""
        return read_record(self.folder / name, kind) if (self.folder / name).exists() else None

    @property
    def rejected(self) -> list[str]:
        """The keys of the texts that the review rejects."""
        return sorted(self.review.rejected) if self.review else []

    @property
    def has_every_result(self) -> bool:
        return sum(1 for _ in self.stored_results()) == self.plan.sample.examples * len(self.plan.threats)

    def results(self) -> Iterator[Result]:
        """Yield the results as the review leaves them."""
        return map(self.review.applied_to, self.stored_results()) if self.review else self.stored_results()

    def stored_results(self) -> Iterator[Result]:
        """Yield one result at a time, so that memory does not grow with the run."""
        if not self.results_path.exists():
            return
        seen = set()
        with self.results_path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.strip():
                    continue
                try:
                    result = self._parse(line)
                    if (key := hash((result.id, result.threat))) in seen:
                        raise ValueError(f"a second result for {result.id!r}")
                except DAMAGE as error:
                    if not line.endswith(b"\n") and b"\r" not in line:  # We write no \r, so that is no torn line.
                        return
                    raise ProbeError(
                        f"{self.results_path}, line {number} is damaged ({first_line(error)}). Delete that line and "
                        "run the command again, which will redo it."
                    ) from error
                seen.add(key)
                yield result

    def _parse(self, line: bytes) -> Result:
        result = msgspec.convert(migrations.result(json.loads(line), self.plan), Result)
        if result.threat not in self.plan.threats:
            raise ValueError("it is not a result of this run")
        if not list(result.original) == list(result.perturbed) == self.plan.data.columns:
            raise ValueError("it has other columns than this run")
        if result.status != "error" and None in (result.clean_score, result.score, result.clean_exact, result.exact):
            raise ValueError("it lacks a score")
        return result.with_state()

    def discard(self, unwanted: Callable[[Result], bool]) -> None:
        """Remove results, so that they are made again. The file is replaced whole or not at all."""
        if not self.is_closed and any(map(unwanted, self.stored_results())):
            with replacing(self.results_path) as file:
                file.writelines(_line(result) for result in self.stored_results() if not unwanted(result))

    def store_study(self, threat: str, study: Study) -> None:
        threats = self.plan.threats | {threat: replace(self.plan.threats[threat], study=study)}
        self.plan = replace(self.plan, threats=threats)
        write_record(self.folder / PLAN, self.plan)

    def forget_verdict(self) -> None:
        """A run that stops halfway must not leave an earlier pass for CI to read."""
        for name in DERIVED:
            (self.folder / name).unlink(missing_ok=True)

    @contextmanager
    def appending(self) -> Iterator[Callable[[Result], None]]:
        """Give a function that adds a result. Each goes to the operating system at once, so `kill -9` loses none."""
        with self.results_path.open("a+b", buffering=0) as file:
            self._mend_end(file.fileno())

            def append(result: Result) -> None:
                line = _line(result).encode()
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
                    except DAMAGE:
                        os.ftruncate(descriptor, whole)
                    else:
                        os.write(descriptor, b"\n")
                whole += len(line)


def _line(result: Result) -> str:
    return json.dumps(asdict(result.with_state()), allow_nan=False) + "\n"


def open_run(folder: Path, plan: Plan) -> Run:
    """Start a run, or take up the one that is there if it has the same identity."""
    if (folder / PLAN).exists():
        run = Run(folder)
        run.plan.identity.check_can_go_on(plan.identity, folder, finished=run.has_every_result)
        run.is_closed = run.plan.version != plan.version
        return run
    for name in (RESULTS, FINGERPRINT, WINDOW, LATENCY, *DERIVED):
        if (folder / name).exists():
            raise ProbeError(f"{folder} holds a {name} that no run of ours wrote. Choose another --out.")
    write_record(folder / PLAN, plan)
    return Run(folder)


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
