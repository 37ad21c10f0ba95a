"""Where models run, and whether code that comes with one may. Victims, helper models and training share both."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils.validation import check_flag


@dataclass(frozen=True, slots=True)
class Runtime:
    trust_code: bool = False
    device: str | None = None


_runtimes = [Runtime()]


def current() -> Runtime:
    return _runtimes[-1]


@contextmanager
def using(trust_code: bool = False, device: str | torch.device | None = None) -> Iterator[None]:
    """What is not given stays as an outer call has set it."""
    check_flag("trust_code", trust_code)
    if device is not None:
        _check_usable(str(device))
    _runtimes.append(Runtime(trust_code or current().trust_code, current().device if device is None else str(device)))
    try:
        yield
    finally:
        _runtimes.pop()


def _check_usable(name: str) -> None:
    try:
        torch.zeros(1, device=name)
    except Exception as error:  # A back end that is missing raises one of several types.
        raise ProbeError(f"Cannot use the device {name!r} ({first_line(error)}). Try cpu, cuda or mps.") from error


def device() -> torch.device:
    """The chosen one, or else TextAttack's `TA_DEVICE`, a CUDA card, Apple's MPS or the CPU, in that order."""
    best = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    return torch.device(current().device or os.environ.get("TA_DEVICE") or best)


def require_trust(reason: str) -> None:
    """Call it before running anything that came with a model."""
    if not current().trust_code:
        raise ProbeError(
            f"{reason}. That code can do anything, so it runs only with --trust-code or trust_code=True. "
            "Read it first, unless you know who made it."
        )
