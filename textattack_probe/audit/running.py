"""Works through what a run still lacks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from textattack_probe.audit.answering import answer
from textattack_probe.audit.records import Plan, Result
from textattack_probe.audit.store import Run, changed
from textattack_probe.datasets.examples import Example
from textattack_probe.defenses.base import layers_of
from textattack_probe.victims.base import Victim

Job = tuple[Example, str]

_RECHECKED = 10


def jobs_left(run: Run, plan: Plan, victim: Victim, sample: Sequence[Example]) -> list[Job]:
    """Example by example, so that a run that is cut short has whole examples."""
    done = {(result.id, result.attack) for result in run.results()}
    jobs = [(example, spec) for example in sample for spec in run.plan.attacks if (example.id, spec) not in done]
    if jobs and done and plan.version != run.plan.version:
        raise changed(run.folder, f"textattack-probe (it was {run.plan.version}, and is now {plan.version})")
    if not (plan.randomised or run.plan.randomised):
        _check_same_answers(run, victim)
    return jobs


def _check_same_answers(run: Run, victim: Victim) -> None:
    """A function can change without its source changing, so it is asked some of the stored questions again."""
    if not hasattr(layers_of(victim)[0], "function"):
        return
    for result in islice((result for result in run.results() if result.status != "error"), _RECHECKED):
        now = result.output
        with suppress(Exception):  # A passing failure says nothing about a change.
            now = answer(victim, result.perturbed)
        if now != result.output:
            raise changed(run.folder, f"the model (it now answers example {result.id} differently)")


def store_results(run: Run, results: Iterator[Result], on_result: Callable[[], None]) -> None:
    with run.appending() as append:
        for result in results:
            append(result)
            on_result()
