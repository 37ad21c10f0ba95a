"""A run's successes in a spreadsheet for people to accept or reject, and the results as their verdicts leave them."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from textattack_probe.datasets.columns import find_column
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.table import text_of
from textattack_probe.datasets.verdicts import is_accepted
from textattack_probe.errors import ProbeError
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Reason, Result
from textattack_probe.runtime.invisible import revealed
from textattack_probe.text.changes import find_changes
from textattack_probe.utils.counting import counted
from textattack_probe.utils.files import replacing
from textattack_probe.utils.spreadsheet import escaped_table, write_csv

_HEADER = ["id", "threat", "verdict", "change", "adversarial", "original", "truth", "answer", "key"]
_READ_BACK = ("key", "verdict")


@dataclass(frozen=True, slots=True)
class Review:
    plan: Plan
    accepted: frozenset[str]  # The keys of the texts.
    rejected: frozenset[str]
    notice: str

    def applied_to(self, result: Result) -> Result:
        """A rejected text is no evidence against the model, and none for it either, since the search stopped there."""
        if review_key(result, self.plan) not in self.rejected:
            return result
        clean = replace(result, perturbed=result.original, output=result.clean_output, word_edits=0, character_edits=0)
        clean = replace(clean, score=result.clean_score, exact=result.clean_exact, heat=[], heat_kind=None)
        # The kinds' own texts are not reviewed, and may have the fault for which this one was rejected.
        tricks = {kind: trick for kind, trick in result.tricks.items() if trick.score == result.clean_score}
        return replace(clean, status="failed", gap=Reason.REJECTED, tricks=tricks).with_state()


def read_review(path: Path, plan: Plan, results: Iterable[Result]) -> Review:
    keys = set(_successes(plan, results))
    verdicts = _read_verdicts(path, keys)
    rejected = frozenset(key for key, accepted in verdicts.items() if not accepted)
    notice = (
        f"Of {counted(len(keys), 'adversarial text')}, {path.name} accepts {len(verdicts) - len(rejected)} and rejects "
        f"{len(rejected)}. Those without a verdict count as accepted."
    )
    return Review(plan, frozenset(verdicts) - rejected, rejected, notice)


def write_review(path: Path, plan: Plan, results: Iterable[Result]) -> int:
    """Write one row for each text, however many threats it broke, and return their number."""
    if path.exists():
        raise ProbeError(f"{path} exists, and may hold somebody's verdicts. Give another --out, or delete it.")
    successes = _successes(plan, results)
    with replacing(path) as file:
        write_csv(file, _HEADER, (_row(key, own, plan) for key, own in successes.items()))
    return len(successes)


def review_table(results: Iterable[Result], plan: Plan, review: Review | None) -> list[list[str]]:
    """Return the header and the rows of a review file with the verdicts so far, for the page to fill in and save."""
    verdicts = dict.fromkeys(review.accepted, "accept") | dict.fromkeys(review.rejected, "reject") if review else {}
    rows = (_row(key, own, plan, verdicts.get(key, "")) for key, own in _successes(plan, results).items())
    return list(escaped_table(_HEADER, rows))


def review_key(result: Result, plan: Plan) -> str | None:
    """Return the key of a stored result's text, if that is one to review."""
    return _key(result) if _is_a_success(result, plan) else None


def _is_a_success(result: Result, plan: Plan) -> bool:
    """Any text that an attack lowered the score with counts: one that is declined too, or costs a reader some F1."""
    is_lower = (result.score or 0, result.exact or 0) < (result.clean_score or 0, result.clean_exact or 0)
    did_harm = is_lower or result.status == "succeeded"
    return plan.threats[result.threat].searched and did_harm and result.perturbed != result.original


def _successes(plan: Plan, results: Iterable[Result]) -> dict[str, list[Result]]:
    successes: dict[str, list[Result]] = {}
    for result in results:
        if _is_a_success(result, plan):
            successes.setdefault(_key(result), []).append(result)
    return successes


def _key(result: Result) -> str:
    """The letter keeps a spreadsheet from reading a number."""
    texts = json.dumps([result.id, result.original, result.perturbed])
    return "r" + hashlib.sha256(texts.encode()).hexdigest()[:16]


def _row(key: str, results: list[Result], plan: Plan, verdict: str = "") -> list[str]:
    first = results[0]
    changes = find_changes(first.original, first.perturbed)
    change = "; ".join(f"{one.old} → {one.new}" if one.old.strip() else one.new.strip() for one in changes)
    texts = ["\n".join(columns.values()) for columns in (first.perturbed, first.original)]
    answers = [
        plan.task_rules.describe_truth(first.truth, plan.labels),
        plan.task_rules.describe(first.output, plan.labels),
    ]
    return [first.id, " ".join(one.threat for one in results), verdict, revealed(change), *texts, *answers, key]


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
