"""Asks a victim about plain examples, outside any attack."""

from collections.abc import Sequence
from typing import Any

from textattack_probe.engine.budget import hard_limit
from textattack_probe.engine.serving import service_of
from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.runs.plan import Plan
from textattack_probe.tasks.base import Output
from textattack_probe.text.spans import Columns
from textattack_probe.utils.timeouts import TimedOut, call_within
from textattack_probe.victims.base import Victim, model_input
from textattack_probe.victims.functions import UnclearScores, UnknownClasses
from textattack_probe.victims.remote.cache import afresh
from textattack_probe.victims.remote.service import FATAL
from textattack_probe.victims.signatures import SAME_CALL_TOLERANCE, RawOutput, agree, signature_of

TRIAL_ROWS = 5
_MOST_TIMEOUTS = 2


def ask(victim: Victim, columns: Columns, max_seconds: float) -> RawOutput:
    """The victim's raw output, or `TimedOut`."""
    output: RawOutput = call_within(hard_limit(max_seconds), lambda: victim.ask([model_input(columns)])[0])
    return output


def answer(victim: Victim, columns: Columns, plan: Plan) -> Output:
    return plan.task_rules.predict(ask(victim, columns, plan.limits.max_seconds))


def tolerance_of(victim: Victim) -> float:
    """How far a model's scores for one text may differ, and it still be the same model."""
    return service.jitter if (service := service_of(victim)) else SAME_CALL_TOLERANCE


def try_out(victim: Victim, examples: Sequence[Columns], max_seconds: float) -> dict[int, Any]:
    """The outputs for the examples that get one, by their place. A victim that fails on all is not worth a run."""
    outputs, failure, timeouts = {}, None, 0
    for place, columns in enumerate(examples):
        try:
            outputs[place] = ask(victim, columns, max_seconds)
        except (UnknownClasses, UnclearScores, *FATAL):
            raise
        except TimedOut:
            timeouts += 1
        except Exception as error:  # The user's function may raise anything.
            failure = error
        if timeouts == _MOST_TIMEOUTS:
            break
    if failure and not outputs:
        raise ProbeError(f"The model fails on every example tried: {describe_error(failure)}")
    return outputs


def is_randomised(victim: Victim, examples: Sequence[Columns], outputs: dict[int, Any], max_seconds: float) -> bool:
    """Whether it answers any example otherwise than it did in `try_out`."""
    for place, first in outputs.items():
        try:
            with afresh():
                second = ask(victim, examples[place], max_seconds)
        except Exception:  # A failure is no other answer.
            continue
        if not agree(signature_of(first), signature_of(second), tolerance_of(victim)):
            return True
    return False
