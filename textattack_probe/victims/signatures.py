"""A victim's outputs as plain values, to tell whether two of them are the same."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, Protocol

from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.remote.cache import afresh

# A row of class probabilities, or texts and probabilities, such as a reader's answer with its own.
Signature = list[Any]


class HasSignature(Protocol):
    """Any output but a classifier's row."""

    @property
    def signature(self) -> Signature: ...


RawOutput = HasSignature | Iterable[float]

_REPEATS = 3
SAME_CALL_TOLERANCE = 1e-4


def signature_of(output: RawOutput) -> Signature:
    return [float(score) for score in output] if isinstance(output, Iterable) else output.signature


def agree(first: Signature, second: Signature, tolerance: float = SAME_CALL_TOLERANCE) -> bool:
    if len(first) != len(second):
        return False
    pairs = zip(first, second, strict=True)
    return all(a == b if isinstance(a, str) or isinstance(b, str) else abs(a - b) <= tolerance for a, b in pairs)


def rounded(output: RawOutput) -> Hashable:
    """Return a value that a batch's rounding does not change. Logarithms keep a confident model's digits."""
    return tuple(v if isinstance(v, str) else round(math.log(max(v, 1e-300)), 4) for v in signature_of(output))


def is_deterministic(victim: Victim, text: ModelInput) -> bool:
    """Tell whether the victim gives one input the same output several times over."""
    first = signature_of(victim.ask([text])[0])
    with afresh():
        others = [signature_of(victim.ask([text])[0]) for _ in range(_REPEATS - 1)]
    return all(agree(first, other) for other in others)
