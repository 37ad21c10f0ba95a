"""The pieces of work that a run still lacks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from textattack_probe.datasets.rows import Example, stored_truth
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Result
from textattack_probe.runs.store import Run


@dataclass(frozen=True, slots=True)
class Job:
    """The threats of one family on one example."""

    example: Example
    names: tuple[str, ...]
    earlier: tuple[Result, ...] = ()  # The example's stored results, which a stronger threat goes on from.
    hints: tuple[Result, ...] = ()  # What broke the model without its defense.


def jobs_left(run: Run, plan: Plan, sample: Sequence[Example], undefended: Run | None) -> list[Job]:
    """List them example by example, so that a run that is cut short has whole examples. An error is tried again."""
    run.discard(lambda result: bool(result.error))
    done = {(result.id, result.threat) for result in run.stored_results()}
    missing = {example.id: [name for name in plan.threats if (example.id, name) not in done] for example in sample}
    earlier: dict[str, list[Result]] = defaultdict(list)
    hints: dict[str, list[Result]] = defaultdict(list)
    for result in run.stored_results():
        if missing.get(result.id):
            earlier[result.id].append(result)
    for result in undefended.results() if undefended else ():
        if result.status == "succeeded":
            hints[result.id].append(result)
    return [
        Job(example, names, tuple(earlier[example.id]), tuple(hints[example.id]))
        for example in sample
        for names in by_family(missing[example.id])
    ]


def by_family(names: Sequence[str]) -> list[tuple[str, ...]]:
    families = defaultdict(list)
    for name in names:
        families[name.partition(":")[0]].append(name)
    return list(map(tuple, families.values()))


def blank_result(plan: Plan, example: Example, name: str) -> Result:
    """Return a result that says only what it is for. Its status is `error` until more is known."""
    columns, truth = dict(zip(plan.data.columns, example.texts, strict=True)), stored_truth(example)
    group = "" if truth is None else plan.task_rules.group(columns, truth, plan.labels)
    attack = name if plan.threats[name].is_recipe else ""
    return Result(example.id, name, attack, "error", columns, columns, truth, group, example.title)
