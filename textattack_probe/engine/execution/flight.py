"""Many examples in flight in one process. Each sees the meter, and any global generator, as if it ran alone."""

import random
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch

from textattack_probe.engine.serving import service_of
from textattack_probe.options import Limits
from textattack_probe.plugin.tables import RECIPES
from textattack_probe.runs.plan import Plan
from textattack_probe.utils.scheduler import Scheduler
from textattack_probe.victims.base import Meter, Victim
from textattack_probe.victims.reader import ReaderEnsemble

Item = TypeVar("Item")
Value = TypeVar("Value")

_IN_A_CHECK, _ON_A_GPU = 16, 64


def lanes_for(plan: Plan, victim: Victim, limits: Limits) -> int:
    """Return how many examples to have in flight."""
    if service := service_of(victim):
        # A user's class is called whole, outside any lane, where a second opinion would come from the cache.
        if service.concurrency == 1 or not victim.is_ours:
            return 1
        # The spare ones work out their next queries, and fill the batches, while the others wait.
        return 2 * service.concurrency
    if limits.concurrency:
        return limits.concurrency
    # Most stock recipes load a model of their own, and would do so for each lane.
    # One that is given a file may search its rows as it is built.
    recipes = {spec: threat for spec, threat in plan.threats.items() if threat.is_recipe}
    if any(spec.partition("^")[0] not in RECIPES or threat.files for spec, threat in recipes.items()):
        return 1
    if isinstance(victim.model, torch.nn.Module) and any(not one.is_cpu for one in victim.model.parameters()):
        return _ON_A_GPU
    return 1 if plan.is_audit else _IN_A_CHECK


def in_flight(
    items: Sequence[Item],
    new_worker: Callable[[], Callable[[Item], Iterable[Value]]],
    victim: Victim,
    lanes: int,
    *,
    seeded: bool = False,
) -> Generator[Value, None, None]:
    """Every item's values, as they come.

    Args:
        new_worker: Attacks hold the state of one example, so each lane makes its own.
        seeded: Whether the work seeds the global generators and draws from them, as stock recipes do.
    """
    waiting = deque(items)

    def work() -> Iterator[Value]:
        worker = new_worker() if waiting else None
        while worker and waiting:
            yield from worker(waiting.popleft())

    if (count := min(lanes, len(items))) <= 1:
        yield from work()
    else:
        yield from Scheduler([(work(), _OwnState(victim, seeded).turn) for _ in range(count)]).run()


class _OwnState:
    def __init__(self, victim: Victim, seeded: bool) -> None:
        self._meters = [(meter, Meter()) for meter in _meters_of(victim)]
        self._generators = _generator_states() if seeded else None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A meter shows the lane's own counts during its turn, and the run's total afterwards."""
        others = [meter.minus(own) for meter, own in self._meters]
        for meter, own in self._meters:
            meter.set_to(own)
        if self._generators:
            _restore_generators(*self._generators)
        try:
            yield
        finally:
            self._generators = self._generators and _generator_states()
            for (meter, own), rest in zip(self._meters, others, strict=True):
                own.set_to(meter)
                meter.set_to(own.plus(rest))


def _meters_of(victim: Victim) -> list[Meter]:
    members = victim.readers if isinstance(victim, ReaderEnsemble) else []
    meters = [victim.meter, *(meter for member in members for meter in _meters_of(member))]
    return list({id(meter): meter for meter in meters}.values())


def _generator_states() -> tuple[Any, Any, torch.Tensor]:
    return random.getstate(), np.random.get_state(), torch.get_rng_state()


def _restore_generators(python: Any, numpy: Any, pytorch: torch.Tensor) -> None:
    random.setstate(python)
    np.random.set_state(numpy)
    torch.set_rng_state(pytorch)
