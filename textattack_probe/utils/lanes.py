"""A lane works on one example at a time, and pauses whenever it needs the model. Lanes take turns in one thread.

Outside a lane, each function here simply does its work at once.
"""

import math
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Query:
    """Queries with equal keys may be answered by one call of either's `function`, with up to `size` items."""

    key: Hashable
    function: Callable[[list[Any]], Sequence[Any]]
    items: list[Any]
    size: float


class Lane(greenlet):
    """One example's work. Its clock runs during its own turns, and is charged its share of each batch and each wait."""

    seconds = 0.0
    resumed_at = 0.0
    deadline = math.inf  # by its own clock

    def pause(self, request: object) -> Any:
        """Hand the scheduler a `Query`, a `Future` to wait for, or None."""
        assert self.parent is not None
        return self.parent.switch(request)


def current_lane() -> Lane | None:
    return running if isinstance(running := getcurrent(), Lane) else None


def clock() -> float:
    """Seconds, as the current example is charged for them."""
    lane = current_lane()
    return time.perf_counter() if lane is None else lane.seconds + time.perf_counter() - lane.resumed_at


def batched(
    key: Hashable, function: Callable[[list[Item]], Sequence[Value]], items: Sequence[Item], size: float = math.inf
) -> Sequence[Value]:
    """`function(items)`, perhaps in one call with other lanes' items. It must return one value for each."""
    if (lane := current_lane()) is None or not items:
        return function(list(items))
    values: Sequence[Value] = lane.pause(Query(key, function, list(items), size))
    return values


def result_of(future: Future[Value]) -> Value:
    """Wait for a future's result, while other lanes go on."""
    if (lane := current_lane()) is not None and not future.done():
        lane.pause(future)
    return future.result()


@contextmanager
def setting(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    """Each lane has its own context variables, so they can hold state across a pause, where an attribute cannot."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
