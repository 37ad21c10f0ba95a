"""The pieces of work that a run still lacks, and what does them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from textattack_probe.datasets.rows import Example, stored_truth
from textattack_probe.runs.records import Plan, Result
from textattack_probe.runs.store import Run, changed

# Releases that can finish each other's runs, unless those have a recipe that writes other texts from 0.3.0 on.
_ALIKE = {"0.1.0", "0.2.0", "0.3.0"}
_REWRITTEN = ("add-sent", "add-one-sent", "probe-word")


@dataclass(frozen=True, slots=True)
class Job:
    """One attack, or the threats of one family, on one example."""

    example: Example
    names: tuple[str, ...]
    earlier: tuple[Result, ...] = ()  # the example's stored results, which a stronger threat goes on from
    hints: tuple[Result, ...] = ()  # what broke the model without its defense


class Runner(Protocol):
    def run(self, job: Job) -> Iterator[Result]:
        """A result for each name. Whatever goes wrong is recorded in it."""

    def most_queries(self, job: Job) -> int:
        """How many texts the victim can be asked about, at the most."""


def jobs_left(run: Run, plan: Plan, sample: Sequence[Example], undefended: Run | None) -> list[Job]:
    """Example by example, so that a run that is cut short has whole examples. An error is tried again."""
    done = {(result.id, result.name) for result in run.results() if not result.error}
    missing = {example.id: [name for name in plan.names if (example.id, name) not in done] for example in sample}
    is_alike = {plan.version, run.plan.version} <= _ALIKE and not any(
        name.startswith(_REWRITTEN) for name in plan.attacks
    )
    if any(missing.values()) and done and plan.version != run.plan.version and not is_alike:
        raise changed(run.folder, f"textattack-probe (it was {run.plan.version}, and is now {plan.version})")
    run.discard(lambda result: bool(result.error))
    earlier: dict[str, list[Result]] = defaultdict(list)
    hints: dict[str, list[Result]] = defaultdict(list)
    for result in run.results() if plan.threats else ():
        earlier[result.id] += [result] if missing.get(result.id) else []
    for result in undefended.results() if undefended else ():
        hints[result.id] += [result] if result.status == "succeeded" else []
    return [
        Job(example, names, tuple(earlier[example.id]), tuple(hints[example.id]))
        for example in sample
        for names in _together(plan, missing[example.id])
    ]


def _together(plan: Plan, names: Sequence[str]) -> list[tuple[str, ...]]:
    families = defaultdict(list)
    for name in names:
        families[name.partition(":")[0] if plan.threats else name].append(name)
    return list(map(tuple, families.values()))


def blank_result(plan: Plan, example: Example, name: str) -> Result:
    """A result that says only what it is for. Its status is `error` until more is known."""
    columns, truth = dict(zip(plan.columns, example.texts, strict=True)), stored_truth(example)
    group = "" if truth is None else plan.kind.group(columns, truth, plan.labels)
    attack, threat = ("", name) if plan.threats else (name, None)
    return Result(example.id, attack, "error", columns, columns, truth, group, example.title, threat=threat)
