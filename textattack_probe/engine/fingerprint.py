"""The part of a model's identity that no digest covers: the answers of a function, a server or a subclass."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

import torch

from textattack_probe import __version__
from textattack_probe.defenses.base import layers_of
from textattack_probe.engine.digests import source_of
from textattack_probe.engine.execution.flight import in_flight
from textattack_probe.engine.inference import ask, tolerance_of
from textattack_probe.engine.serving import check_usable, service_of
from textattack_probe.errors import OutOfRequests, ProbeError, RunBroke, describe_error
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.identity import changed
from textattack_probe.runs.records import FINGERPRINT, Result
from textattack_probe.runs.store import Run
from textattack_probe.tasks.base import Output
from textattack_probe.text.spans import Columns
from textattack_probe.utils.digests import digest
from textattack_probe.utils.timeouts import TimedOut
from textattack_probe.victims.base import Victim, is_our_class
from textattack_probe.victims.capabilities import CallsFunction
from textattack_probe.victims.remote.cache import uncached
from textattack_probe.victims.signatures import RawOutput, Signature, agree, rounded, signature_of

DAMAGED_TEXTS = 10
_MOST_TIMEOUTS = 2
# How often a text is asked before the model counts as failing on it, and before a randomised one counts as changed.
_TRIES, _TRIES_IF_RANDOMISED = 2, 20


@dataclass(frozen=True, slots=True)
class Fingerprint:
    classes: list[list[str]]  # The names and file digests of the user's own victim classes.
    outputs: list[tuple[dict[str, str], Signature]]


@dataclass(frozen=True, slots=True)
class _Expected:
    """What the model said about one text: its scores, or a result's answer."""

    columns: Columns
    signature: Signature | None = None
    answer: Output | None = None
    result: Result | None = None


def has_readable_weights(victim: Victim) -> bool:
    core = layers_of(victim)[0]
    return victim.is_ours and isinstance(core.model, torch.nn.Module) and not isinstance(core, CallsFunction)


def confirm_unchanged(run: Run, victim: Victim) -> None:
    """Ask every sampled text again, and every stored adversarial one. An earlier release digested less of a model."""
    if has_readable_weights(victim) and run.plan.version == __version__:
        return
    stored = run.read(FINGERPRINT, Fingerprint)
    if stored and stored.classes != _foreign_classes(victim):
        raise changed(run.folder, "the model (the source of its class)")
    expected = _expectations(run, stored)

    def differences(one: _Expected) -> list[_Expected]:
        return [] if _holds(one, run, victim) else [one]

    with closing(in_flight(expected, lambda: differences, victim, _lanes(victim))) as different:
        for one in different:
            how = f"answers example {one.result.id} differently" if one.result else "gives a sampled text other scores"
            raise changed(run.folder, f"the model (it now {how})")


def _expectations(run: Run, stored: Fingerprint | None) -> list[_Expected]:
    """Return one for each text. Scores show more than an answer does, unless they are random."""
    expected = {}
    for result in run.stored_results():
        for columns, answer in ((result.original, result.clean_output), (result.perturbed, result.output)):
            if answer is not None:
                expected[tuple(columns.values())] = _Expected(columns, answer=answer, result=result)
    for columns, signature in stored.outputs if stored and not run.plan.model.randomised else ():
        known = expected.get(key := tuple(columns.values()), _Expected(columns))
        expected[key] = _Expected(columns, signature, known.answer, known.result)
    return list(expected.values())


def _holds(expected: _Expected, run: Run, victim: Victim) -> bool:
    task, tolerance = run.plan.task_rules, tolerance_of(victim)
    if run.plan.model.randomised and expected.result and expected.answer is not None:
        truth = expected.result.truth
        was_right = task.grade(expected.answer, truth)[0] > 0
        answers = (task.predict(_ask_now(run, victim, expected.columns)) for _ in range(_TRIES_IF_RANDOMISED))
        return any((task.grade(answer, truth)[0] > 0) == was_right for answer in answers)
    output = _ask_now(run, victim, expected.columns)
    if expected.signature and not agree(expected.signature, signature_of(output), tolerance):
        return False
    return expected.answer in (None, task.predict(output)) or _is_a_near_tie(signature_of(output), run, tolerance)


def _is_a_near_tie(signature: Signature, run: Run, tolerance: float) -> bool:
    """Scores waver with the batch that a text is in, and with them an answer on the edge."""
    if not run.plan.labels or len(signature) < 2:
        return False
    if run.plan.decision.multi_label and not run.plan.decision.detect:
        return any(0 < abs(score - 0.5) <= tolerance for score in signature)
    second, first = sorted(signature)[-2:]
    return bool(0 < first - second <= 2 * tolerance)


def _ask_now(run: Run, victim: Victim, columns: Columns) -> RawOutput:
    """A text that gets no answer now is no sign that the model is the same."""
    opening = f"To reuse the results in {run.folder}, every sampled text is asked again"
    for _ in range(_TRIES):
        try:
            with uncached():
                return ask(victim, columns, run.plan.limits.max_seconds)
        except OutOfRequests:
            raise ProbeError(f"{opening}, and --max-requests is too low for that. Raise it.") from None
        except Exception as error:  # The user's function may raise anything.
            check_usable(victim)
            failure = error
    raise RunBroke(
        f"{opening}, and the model now fails on one ({describe_error(failure)}). Run the same command once it answers "
        "again, or choose another --out."
    )


def record_answers(run: Run, victim: Victim, texts: Sequence[Columns]) -> None:
    """Store the scores of the sampled texts before the attacks, so that a run that is killed has them.

    Two models can agree on clean text and still differ under attack, so some damaged copies are stored too.
    """
    if has_readable_weights(victim):
        return
    outputs = stored.outputs if (stored := run.read(FINGERPRINT, Fingerprint)) else []
    damaged = [{name: _damaged(text) for name, text in columns.items()} for columns in texts[:DAMAGED_TEXTS]]
    known = {tuple(columns.values()) for columns, _ in outputs}
    new = [dict(columns) for columns in [*texts, *damaged] if tuple(columns.values()) not in known]
    answered = _answers(victim, new, run.plan.limits.max_seconds, signature_of)
    write_record(run.folder / FINGERPRINT, Fingerprint(_foreign_classes(victim), [*outputs, *answered]), indent=None)


def answers_digest(victim: Victim, texts: Sequence[Columns], max_seconds: float) -> str | None:
    """Identify a model without readable weights where its texts must not be stored."""
    if has_readable_weights(victim):
        return None
    answered = _answers(victim, [dict(columns) for columns in texts], max_seconds, lambda output: [rounded(output)])
    return digest(sorted(map(repr, answered)))


def _answers(
    victim: Victim, texts: Sequence[dict[str, str]], max_seconds: float, read: Callable[[RawOutput], Signature]
) -> list[tuple[dict[str, str], Signature]]:
    """Leave out the texts that get no answer, and all the rest after a few time-outs."""
    timeouts = 0

    def answered(columns: dict[str, str]) -> list[tuple[dict[str, str], Signature]]:
        nonlocal timeouts
        try:
            return [(columns, read(ask(victim, columns, max_seconds)))] if timeouts < _MOST_TIMEOUTS else []
        except Exception as error:  # The example's result will record it.
            timeouts += isinstance(error, TimedOut)
            return []

    return list(in_flight(texts, lambda: answered, victim, _lanes(victim)))


def _lanes(victim: Victim) -> int:
    """A local model is asked one text at a time, since a batch rounds differently."""
    service = service_of(victim)
    return max(service.concurrency, service.batch_size) if service and victim.is_ours else 1


def _damaged(text: str) -> str:
    return re.sub(r"\b(\w)(\w)(\w)(?=\w)", r"\1\3\2", text)


def _foreign_classes(victim: Victim) -> list[list[str]]:
    core, layers = layers_of(victim)
    return [source_of(part) for part in (core, *layers) if not is_our_class(part)]
