"""The texts of a result on which the model lost an answer that it had right."""

from dataclasses import dataclass

from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Result, State
from textattack_probe.tasks.base import Output
from textattack_probe.text.spans import Columns


@dataclass(frozen=True, slots=True)
class Failure:
    result: Result
    clean_output: Output
    perturbed: Columns
    output: Output
    kind: str | None = None  # The kind of change that was tried by itself, or None for the result's own text.


def failures_of(result: Result, plan: Plan) -> list[Failure]:
    """Return the result's own text if that broke the example, and then the text of each kind that did."""
    if result.status == "skipped" or result.output is None or result.clean_output is None:
        return []
    truth = plan.task_rules.at_stake(result.truth, result.clean_output)
    is_broken = result.state == State.BROKEN and result.perturbed != result.original
    own = [Failure(result, result.clean_output, result.perturbed, result.output)] if is_broken else []
    return own + [
        Failure(result, result.clean_output, trick.perturbed, trick.output, kind)
        for kind, trick in result.tricks.items()
        if trick.perturbed != result.original
        and plan.task_rules.is_wrong(trick.output, truth, result.original, trick.perturbed)
    ]
