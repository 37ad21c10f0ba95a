"""Runs lanes in turn, and answers their queries in shared batches."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from textattack_probe.utils.lanes import Lane, Query
from textattack_probe.utils.timeouts import Interrupt, TimedOut, call_within, watching

Value = TypeVar("Value")
# It is entered for each of a lane's turns, to put the lane's own state in place of what all would share.
Turn = Callable[[], AbstractContextManager[object]]

_SECONDS_A_WAIT = 0.25


@dataclass(frozen=True, slots=True)
class _Produced:
    value: Any


def _produce(lane: Lane, work: Iterator[object]) -> None:
    for value in work:
        lane.pause(_Produced(value))


class Scheduler(Generic[Value]):
    """One lane for each piece of work. Without futures, the same work always gives the same batches."""

    def __init__(self, works: Sequence[tuple[Iterator[Value], Turn]]) -> None:
        self._turns: dict[Lane, Turn] = {}
        self._ready: deque[tuple[Lane, Callable[[], object]]] = deque()
        self._queries: dict[Lane, Query] = {}
        self._waiting: dict[Lane, Future[object]] = {}
        for work, turn in works:
            self._turns[lane := Lane(_produce)] = turn
            self._ready.append((lane, partial(lane.switch, lane, work)))

    def run(self) -> Generator[Value, None, None]:
        """The works' values, as they come."""
        try:
            while self._ready or self._queries or self._waiting:
                if self._ready:
                    yield from self._take_turn(*self._ready.popleft())
                elif self._queries:
                    self._answer_all()
                else:
                    self._wait()
        finally:
            for lane in filter(None, self._turns):  # A lane is true from its start to its end.
                lane.throw()

    def _take_turn(self, lane: Lane, resume: Callable[[], object]) -> Iterator[Value]:
        if lane.seconds >= lane.deadline:
            resume = partial(lane.throw, Interrupt)
        with self._turns[lane](), watching(lane):
            lane.resumed_at = time.perf_counter()
            request = resume()
            lane.seconds += time.perf_counter() - lane.resumed_at
        if isinstance(request, Query):
            self._queries[lane] = request
        elif isinstance(request, Future):
            self._waiting[lane] = request
        elif not lane.dead:
            self._ready.appendleft((lane, lane.switch))
        if isinstance(request, _Produced):
            yield request.value

    def _answer_all(self) -> None:
        batches: dict[Hashable, list[dict[Lane, Query]]] = defaultdict(list)
        for lane, query in self._queries.items():
            own = batches[query.key]
            with_room = next((batch for batch in own if _length(batch) + len(query.items) <= query.size), None)
            if with_room is None:
                own.append(with_room := {})
            with_room[lane] = query
        self._queries = {}
        for own in batches.values():
            for batch in own:
                self._answer(batch)

    def _answer(self, batch: dict[Lane, Query]) -> None:
        function = next(iter(batch.values())).function
        items = [item for query in batch.values() for item in query.items]
        started = time.perf_counter()
        try:
            values = iter(call_within(max(lane.deadline - lane.seconds for lane in batch), lambda: function(items)))
        except Exception as error:  # The user's model may raise anything.
            for lane, query in batch.items():
                if len(batch) > 1:  # One example's text must not spoil the others.
                    self._answer({lane: query})
                else:
                    lane.seconds += time.perf_counter() - started
                    self._ready.append((lane, partial(lane.throw, Interrupt() if type(error) is TimedOut else error)))
            return
        seconds = time.perf_counter() - started
        for lane, query in batch.items():
            lane.seconds += seconds * len(query.items) / len(items)
            self._ready.append((lane, partial(lane.switch, list(islice(values, len(query.items))))))

    def _wait(self) -> None:
        started = time.perf_counter()
        wait(self._waiting.values(), _SECONDS_A_WAIT, FIRST_COMPLETED)
        share = (time.perf_counter() - started) / len(self._waiting)
        for lane, future in list(self._waiting.items()):
            lane.seconds += share
            if future.done() or lane.seconds >= lane.deadline:
                del self._waiting[lane]
                self._ready.append((lane, lane.switch))


def _length(batch: dict[Lane, Query]) -> int:
    return sum(len(query.items) for query in batch.values())
