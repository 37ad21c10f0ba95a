"""What functions, objects and servers have in common: we see only their answers, and their batches may be wrong."""

import asyncio
import inspect
import math
import threading
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial

from textattack_probe.errors import OutOfRequests, ProbeError
from textattack_probe.utils.lanes import batched, setting
from textattack_probe.victims.answers import one_for_each
from textattack_probe.victims.base import TEXTS_A_CALL, ModelInput, StoredForm, Victim
from textattack_probe.victims.remote.cache import OCCASION, Occasion, uncached
from textattack_probe.victims.remote.service import FATAL

Signature = Sequence[float | str]

TEXTS_COMPARED = 6
_MOST_FAILURES_AT_FIRST = 5
_REPEATS = 2
_TOLERANCE = 2e-3


class BlackBox(Victim):
    """A model that is asked with lists of texts, or with one text at a time if only those answers are right."""

    one_at_a_time = False

    @abstractmethod
    def _answers(self, inputs: list[ModelInput]) -> Sequence[object]:
        """Return the model's own answer to each input."""

    @abstractmethod
    def _signature(self, answer: object) -> Signature:
        """Return what an answer says, or raise if it is unusable."""

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        self._compare_batches(self._single_answers(inputs[:TEXTS_COMPARED]))

    @property
    def answer_form(self) -> StoredForm | None:
        return {"description": "replies to one text at a time", "one_at_a_time": True} if self.one_at_a_time else None

    def adopt(self, answer_form: StoredForm | None) -> None:
        self.one_at_a_time = bool(answer_form and answer_form.get("one_at_a_time"))

    def _single_answers(self, inputs: Sequence[ModelInput]) -> dict[ModelInput, object]:
        """Ask for each input by itself, and return the usable answers."""
        answers: dict[ModelInput, object] = {}
        for asked, text in enumerate(dict.fromkeys(inputs)):
            if asked == _MOST_FAILURES_AT_FIRST and not answers:
                break
            with tolerating_failures():
                (answer,) = self._answers([text])
                self._signature(answer)
                answers[text] = answer
        return answers

    def _compare_batches(self, singles: Mapping[ModelInput, object]) -> None:
        """Go on with single texts if a batch keeps getting other answers, while single texts keep theirs."""
        self.one_at_a_time = False
        texts = list(singles)
        # Some servers take a list of two texts for one pair.
        batches = {Occasion.PAIR: texts[:2], Occasion.BATCH: texts, Occasion.REVERSED: texts[::-1]}
        for occasion, batch in batches.items():
            with setting(OCCASION, occasion):
                if len(batch) < 2 or self._agrees(batch, singles):
                    continue
            with uncached():
                if any(self._agrees(batch, singles) for _ in range(_REPEATS)):
                    continue
                self.one_at_a_time = all(self._agrees([text], singles) for text in texts * _REPEATS)
            return

    def _agrees(self, batch: list[ModelInput], singles: Mapping[ModelInput, object]) -> bool:
        with tolerating_failures():
            pairs = zip(batch, self._answers(batch), strict=True)
            return all(_same(self._signature(answer), self._signature(singles[text])) for text, answer in pairs)
        return False


class FunctionBox(BlackBox):
    """A black box in this process. Examples that are in flight together share its calls."""

    @abstractmethod
    def _ask(self, inputs: list[ModelInput]) -> object:
        """Call the user's code once, and return what it gives."""

    def _answers(self, inputs: list[ModelInput]) -> Sequence[object]:
        return batched(id(self), partial(self._in_batches, self._ask), inputs, TEXTS_A_CALL)

    def _in_batches(self, function: Callable[[list[ModelInput]], object], inputs: list[ModelInput]) -> list[object]:
        batches = [[text] for text in inputs] if self.one_at_a_time else [inputs]
        # Each call gets a copy, since a function may sort its list in place.
        return [answer for batch in batches for answer in one_for_each(awaited(function(list(batch))), batch)]


@contextmanager
def tolerating_failures() -> Iterator[None]:
    """Go on after an error that is about one text, but not after one that every later request would get too."""
    try:
        yield
    except FATAL:
        raise
    except OutOfRequests as error:
        raise ProbeError(f"{error} It takes about 25 to learn how the server answers, so give more.") from None
    except Exception:  # The user's function may raise anything.
        return


def _same(first: Signature, second: Signature) -> bool:
    return len(first) == len(second) and all(map(_is_close, first, second))


def _is_close(first: float | str, second: float | str) -> bool:
    if isinstance(first, str) or isinstance(second, str):
        return first == second
    return math.isclose(first, second, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)


def awaited(returned: object) -> object:
    """Return the result of a call, waiting for it if the function is an `async def`."""
    if not inspect.isawaitable(returned):
        return returned
    future = asyncio.run_coroutine_threadsafe(_result_of(returned), _event_loop())
    try:
        return future.result()
    finally:
        future.cancel()


async def _result_of(awaitable: Awaitable[object]) -> object:
    return await awaitable


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Return one loop for all calls, as clients are bound to theirs. A notebook's own thread has a loop running."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
