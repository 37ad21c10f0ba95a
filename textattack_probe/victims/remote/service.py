"""What all models behind HTTP share: a queue of inputs, batches of them in parallel requests, and the cache."""

import hashlib
import json
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from textattack_probe.errors import RequestFailed, RunBroke
from textattack_probe.options import LoadOptions
from textattack_probe.utils.lanes import result_of
from textattack_probe.victims.prompted.templates import Fields
from textattack_probe.victims.remote.cache import OCCASION, DamagedCache, Occasion, ReplyCache
from textattack_probe.victims.remote.client import Client, Unreachable
from textattack_probe.victims.remote.credentials import Credentials
from textattack_probe.victims.remote.limits import Limits

_CONCURRENCY, _TIMEOUT = 8, 60.0
# After one of these, no other request of the run can work.
FATAL = (Unreachable, RunBroke, DamagedCache)


@dataclass(slots=True)
class _Wanted:
    key: bytes
    fields: Fields
    is_kept: bool
    answer: Future[object] = field(default_factory=Future)
    askers: int = 0
    alone: bool = False


class Service(ABC):
    """A protocol fills in `request` and `settings`."""

    batch_size = 1
    # How far a probability may move between two requests to one model, as the server batches them differently.
    jitter = 2e-3

    def __init__(self, url: httpx.URL, key_variable: str | None, options: LoadOptions) -> None:
        credentials = Credentials(options.api_key_env, options.api_key_header, key_variable)
        self.client = Client(url, credentials, options.timeout or _TIMEOUT)
        self.limits = Limits(options.rate)
        self.concurrency = options.concurrency or _CONCURRENCY
        self._cache = ReplyCache()
        self._in_a_run = False
        self._lock = threading.Lock()
        self._queue: deque[_Wanted] = deque()
        self._open: dict[bytes, _Wanted] = {}
        self._workers = 0

    @abstractmethod
    def request(self, inputs: Sequence[Fields], limits: Limits) -> list[object]:
        """Return an answer for each input, as JSON other than null. It runs in several threads at once."""

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """Return all that decides the answers, on our side."""

    @contextmanager
    def for_a_run(self, cache: Path | None, concurrency: int | None, max_requests: int | None) -> Iterator[None]:
        usual = self.limits, self.concurrency
        self.limits, self.concurrency = Limits(self.limits.rate, max_requests), concurrency or self.concurrency
        self._cache, self._in_a_run = ReplyCache(cache), True
        try:
            yield
        finally:
            self.limits.stopped = self.limits.stopped or RequestFailed("The run has ended.")
            self._cache.close()
            self._in_a_run = False
            self.limits, self.concurrency = usual

    def check_usable(self) -> None:
        """Attacks record any error and go on, so a run asks this between results."""
        if self.limits.stopped:
            raise self.limits.stopped.with_traceback(None)

    def ask(self, inputs: Sequence[Fields]) -> list[object]:
        keys, is_kept = self._keys(inputs), OCCASION.get() != Occasion.NOW
        with self._lock, self._noting_fatal_errors(self.limits):
            answers = {key: self._cache.get(key) if is_kept else None for key in keys}
            missing = {key: fields for key, fields in zip(keys, inputs, strict=True) if answers[key] is None}
            if missing.keys() - self._open.keys():
                self.limits.check()
            wanted = [self._want(key, fields, is_kept) for key, fields in missing.items()]
            self._start_workers()
        try:
            answers |= {one.key: result_of(one.answer) for one in wanted}
        finally:
            with self._lock:
                for one in wanted:
                    one.askers -= 1
        return [answers[key] for key in keys]

    def forget(self, inputs: Sequence[Fields]) -> None:
        """Answers that turned out to be unusable must not come back when the run tries again."""
        self._cache.put(dict.fromkeys(self._keys(inputs)))

    def _keys(self, inputs: Sequence[Fields]) -> list[bytes]:
        shared = json.dumps([self.settings(), OCCASION.get()], sort_keys=True)
        return [hashlib.sha256((shared + json.dumps(fields)).encode()).digest() for fields in inputs]

    def _want(self, key: bytes, fields: Fields, is_kept: bool) -> _Wanted:
        if key not in self._open:
            self._open[key] = _Wanted(key, fields, is_kept)
            self._queue.append(self._open[key])
        self._open[key].askers += 1
        return self._open[key]

    def _start_workers(self) -> None:
        for _ in range(min(self.concurrency - self._workers, len(self._queue))):
            self._workers += 1
            threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        while batch := self._next_batch():
            limits, cache = self.limits, self._cache
            try:
                with self._noting_fatal_errors(limits):
                    answers = self.request([one.fields for one in batch], limits)
                    cache.put({one.key: answer for one, answer in zip(batch, answers, strict=True) if one.is_kept})
            except Exception as error:
                self._fail(batch, error)
                continue
            with self._lock:
                for one, answer in zip(batch, answers, strict=True):
                    self._open.pop(one.key).answer.set_result(answer)

    def _next_batch(self) -> list[_Wanted]:
        """Take what has queued up from any example while all workers were busy. With nothing, this worker ends."""
        batch: list[_Wanted] = []
        with self._lock:
            while self._queue and len(batch) < self.batch_size:
                if batch and (batch[0].alone or self._queue[0].alone):
                    break
                if (one := self._queue.popleft()).askers:
                    batch.append(one)
                else:
                    del self._open[one.key]
            if not batch:
                self._workers -= 1
        return batch

    def _fail(self, batch: list[_Wanted], error: Exception) -> None:
        with self._lock:
            for one in batch:
                if len(batch) > 1 and isinstance(error, RequestFailed):  # One text must not spoil the others.
                    one.alone = True
                    self._queue.append(one)
                else:
                    self._open.pop(one.key).answer.set_exception(error)
            self._start_workers()

    @contextmanager
    def _noting_fatal_errors(self, limits: Limits) -> Iterator[None]:
        try:
            yield
        except FATAL as error:
            if self._in_a_run:
                limits.stopped = limits.stopped or error
            raise
