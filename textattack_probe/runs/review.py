"""A check's successes in a spreadsheet for people to accept or reject, and the run as their verdicts leave it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from textattack_probe.datasets.columns import find_column
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.table import text_of
from textattack_probe.datasets.verdicts import is_accepted
from textattack_probe.errors import ProbeError
from textattack_probe.runs.records import GATE, REVIEW, Plan, Reason, Result
from textattack_probe.runs.states import with_state
from textattack_probe.runs.store import Run
from textattack_probe.text.changes import find_changes
from textattack_probe.text.invisible import revealed
from textattack_probe.utils.counting import counted
from textattack_probe.utils.files import replacing
from textattack_probe.utils.spreadsheet import write_csv

_HEADER = ["id", "threat", "verdict", "change", "adversarial", "original", "truth", "answer", "key"]
_READ_BACK = ("key", "verdict")


def write_review(run: Run, path: Path) -> int:
    """Write one row for each text, however many threats it broke, and return their number."""
    if path.exists():
        raise ProbeError(f"{path} exists, and may hold somebody's verdicts. Give another --out, or delete it.")
    successes = _successes(run)
    with replacing(path) as file:
        write_csv(file, _HEADER, (_row(key, results, run.plan) for key, results in successes.items()))
    return len(successes)


def reviewed(run: Run, path: Path | None = None) -> Run:
    """With the verdicts of a file applied: by default of the run's own review.csv, if it has one."""
    if path is None and not (run.folder / REVIEW).exists():
        return run
    return _ReviewedRun(run, path or run.folder / REVIEW)


class _ReviewedRun(Run):
    """A rejected text is no evidence against the model, and none for it either, since the search stopped there."""

    def __init__(self, run: Run, path: Path) -> None:
        super().__init__(run.folder)
        keys = set(_successes(run))
        self._verdicts = _read_verdicts(path, keys)
        accepted, count = sum(self._verdicts.values()), len(self._verdicts)
        notice = (
            f"Of {counted(len(keys), 'adversarial text')}, {path.name} accepts {accepted} and rejects "
            f"{count - accepted}. Those without a verdict count as accepted."
        )
        if count > accepted and (run.folder / GATE).exists():
            notice += " The gate was decided before the review."
        self.plan = replace(self.plan, notices=[*self.plan.notices, notice])

    def results(self) -> Iterator[Result]:
        for result in super().results():
            is_rejected = _is_a_success(result, self.plan) and not self._verdicts.get(_key(result), True)
            yield with_state(_undecided(result), self.plan) if is_rejected else result


def _undecided(result: Result) -> Result:
    unchanged = replace(result, perturbed=result.original, output=result.clean_output, word_edits=0, character_edits=0)
    return replace(unchanged, status="failed", score=result.clean_score, exact=result.clean_exact, gap=Reason.REJECTED)


def _is_a_success(result: Result, plan: Plan) -> bool:
    """Any text that an attack lowered the score with: one that is declined too, or that costs a reader some F1."""
    return plan.threats[result.name]["searched"] and result.perturbed != result.original


def _successes(run: Run) -> dict[str, list[Result]]:
    if not run.plan.threats:
        raise ProbeError(f"{run.folder} is an audit, and only a check's successes can be reviewed.")
    successes: dict[str, list[Result]] = {}
    for result in run.results():
        if _is_a_success(result, run.plan):
            successes.setdefault(_key(result), []).append(result)
    return successes


def _key(result: Result) -> str:
    """The letter keeps a spreadsheet from reading a number."""
    texts = json.dumps([result.id, result.original, result.perturbed])
    return "r" + hashlib.sha256(texts.encode()).hexdigest()[:16]


def _row(key: str, results: list[Result], plan: Plan) -> list[str]:
    first = results[0]
    changes = find_changes(first.original, first.perturbed)
    change = "; ".join(f"{one.old} → {one.new}" if one.old.strip() else one.new.strip() for one in changes)
    texts = ["\n".join(columns.values()) for columns in (first.perturbed, first.original)]
    answers = [plan.kind.describe_truth(first.truth, plan.labels), plan.kind.describe(first.output, plan.labels)]
    return [first.id, " ".join(one.name for one in results), "", revealed(change), *texts, *answers, key]


def _read_verdicts(path: Path, keys: set[str]) -> dict[str, bool]:
    if not path.is_file():
        raise ProbeError(f"There is no review file {path}. `export RUN --format review` writes one.")
    if not keys:  # Its file has no rows.
        return {}
    table = read_table(str(path), SourceOptions(_READ_BACK))
    columns = [find_column(table, name) for name in _READ_BACK]
    verdicts: dict[str, bool] = {}
    for record in table.records:
        key, verdict = (text_of(table, record, column).strip().lower() for column in columns)
        place = f"{path}, {record.place}"
        if key not in keys and (key or verdict):  # A row with neither is somebody's note.
            raise ProbeError(f"{place}: the key {key!r} is of no success of this run. Is it another run's file?")
        if (accepted := is_accepted(verdict, place)) is not None and verdicts.setdefault(key, accepted) != accepted:
            raise ProbeError(f"{place}: an earlier row gives the same text the opposite verdict.")
    return verdicts
