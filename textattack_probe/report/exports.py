"""A run's adversarial texts as a data file that `load_dataset` reads back."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from textattack_probe.audit.records import Plan, Result
from textattack_probe.audit.store import Run
from textattack_probe.datasets.columns import PAIRS, name_key
from textattack_probe.datasets.examples import Example
from textattack_probe.errors import ProbeError
from textattack_probe.squad import write_squad
from textattack_probe.text.answers import Answers
from textattack_probe.utils.files import replacing
from textattack_probe.utils.spreadsheet import write_csv

ENDINGS = {"squad": ".json", "csv": ".csv", "jsonl": ".jsonl"}


def export(run: Run, kind: str, path: Path, *, successes_only: bool = False) -> int:
    """Write the file, and return how many adversarial texts it holds."""
    if path.resolve() in {(run.folder / name).resolve() for name in ("run.json", "results.jsonl", "summary.json")}:
        raise ProbeError(f"{path} is part of the run. Export to another file.")
    if kind == "squad" and run.plan.labels:
        raise ProbeError(f"{run.folder} is a classifier's run, and SQuAD is a format for questions. Use csv or jsonl.")

    def wanted(result: Result) -> bool:
        return result.perturbed != result.original and (result.status == "succeeded" or not successes_only)

    rows = _rows(run.plan, filter(wanted, run.results()))
    if kind == "squad":
        questions: dict[Example, list[str]] = {}
        for result in run.results():
            example = Example(result.id, tuple(result.original.values()), _gold(result), result.title)
            questions.setdefault(example, []).extend([result.perturbed["context"]] if wanted(result) else [])
        write_squad(path, questions.items())
        return sum(len(set(contexts)) for contexts in questions.values())
    with replacing(path) as file:
        if kind == "jsonl":
            file.writelines(json.dumps(dict(zip(_header(run.plan), row, strict=True))) + "\n" for row in rows)
        else:
            write_csv(
                file, _header(run.plan), ([json.dumps(c) if isinstance(c, dict) else c for c in row] for row in rows)
            )
    return sum(map(wanted, run.results()))


def _gold(result: Result) -> Answers:
    return Answers.parse(result.truth).located(result.original["context"], result.id)


def _header(plan: Plan) -> list[str]:
    # A pair under the user's own names would need options to be read again.
    known = len(plan.columns) == 1 or not plan.labels or tuple(map(name_key, plan.columns)) in PAIRS
    texts = plan.columns if known else ["text_a", "text_b"]
    truth = ["label", "label_name"] if plan.labels else ["answers"]
    return ["id", *texts, *truth, "attack", "status", *(f"original_{name}" for name in texts)]


def _rows(plan: Plan, results: Iterable[Result]) -> Iterator[list[Any]]:
    copies: Counter[str] = Counter()
    for result in results:
        copies[result.id] += 1
        truth = (
            [result.truth, result.group]
            if plan.labels
            else [_gold(result).moved(result.perturbed["context"]).as_dict()]
        )
        name = f"{result.id}-adv{copies[result.id]}"
        yield [name, *result.perturbed.values(), *truth, result.attack, result.status, *result.original.values()]
