"""Ends a call that overruns its time, even one that waits on a model which never answers."""

import ctypes
import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import copy_context
from functools import partial
from types import FrameType
from typing import TypeVar

from textattack_probe.utils.lanes import Lane, clock, current_lane

Value = TypeVar("Value")

_LONGEST_WAIT = 1e6
_SECONDS_TO_INSIST = 0.5

_shields: list[None] = []


class TimedOut(Exception):
    """The call did not return in time."""


class Interrupt(BaseException):
    """Not an `Exception`, which a model's own retry loop would swallow."""


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For work that is done once, such as loading a helper model. Cut short, it would only start again."""
    _shields.append(None)
    try:
        yield
    finally:
        _shields.pop()


def call_within(seconds: float, function: Callable[[], Value]) -> Value:
    """The function's result, or `TimedOut`."""
    seconds = min(max(seconds, 1e-3), _LONGEST_WAIT)
    try:
        if (lane := current_lane()) is not None:
            return _in_lane(lane, seconds, function)
        # A signal leaves the model in the thread that made it.
        return _with_alarm(seconds, function) if _gets_signals() else _in_thread(seconds, function)
    except Interrupt:
        raise TimedOut("The model did not answer in time.") from None


def watching(lane: Lane) -> AbstractContextManager[None]:
    """Interrupts a lane that passes its deadline during this turn. Without signals, that waits for its next query."""
    if lane.deadline == math.inf or not _gets_signals():
        return nullcontext()
    return _alarm(max(lane.deadline - lane.seconds, 1e-3), lambda: current_lane() is lane and clock() >= lane.deadline)


def _gets_signals() -> bool:
    return sys.platform != "win32" and threading.current_thread() is threading.main_thread()


def _in_lane(lane: Lane, seconds: float, function: Callable[[], Value]) -> Value:
    outer = lane.deadline
    try:
        lane.deadline = min(outer, clock() + seconds)
        lane.pause(None)  # The next turn is watched.
        return function()
    finally:
        lane.deadline = outer


def _with_alarm(seconds: float, function: Callable[[], Value]) -> Value:
    running = True
    with _alarm(seconds, lambda: running):
        try:
            return function()
        finally:
            running = False


@contextmanager
def _alarm(seconds: float, is_due: Callable[[], bool]) -> Iterator[None]:
    def interrupt(_: int, frame: FrameType | None) -> None:
        if is_due() and not _shields and not _is_importing(frame):
            raise Interrupt

    started = time.monotonic()
    old_handler = signal.signal(signal.SIGALRM, interrupt)
    old_delay, old_interval = signal.getitimer(signal.ITIMER_REAL)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, _SECONDS_TO_INSIST)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, old_handler or signal.SIG_DFL)
        if old_delay:  # The calling program's own alarm.
            signal.setitimer(signal.ITIMER_REAL, max(old_delay - (time.monotonic() - started), 1e-3), old_interval)


def _is_importing(frame: FrameType | None) -> bool:
    """An import that is cut short can leave its package broken for the rest of the run."""
    while frame and frame.f_code is not _with_alarm.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


def _torch_modes() -> list[Callable[[], AbstractContextManager[object]]]:
    """PyTorch keeps these for each thread, and a model may rely on what its file has set in this one."""
    if not (torch := sys.modules.get("torch")):
        return []
    modes = [
        partial(torch.inference_mode, torch.is_inference_mode_enabled()),
        partial(torch.set_grad_enabled, torch.is_grad_enabled()),
    ]
    for kind in ("cpu", "cuda"):
        if torch.is_autocast_enabled(kind):
            modes.append(partial(torch.autocast, kind, torch.get_autocast_dtype(kind)))
    if (device := torch.get_default_device()).type != "cpu":
        modes.append(partial(torch.device, device))
    return list(modes)


def _in_thread(seconds: float, function: Callable[[], Value]) -> Value:
    outcome: Future[Value] = Future()
    modes = _torch_modes()

    def work() -> None:
        try:
            with ExitStack() as entered:
                for mode in modes:
                    entered.enter_context(mode())
                outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=copy_context().run, args=(work,), daemon=True)
    thread.start()
    wait([outcome], seconds)
    while _shields and not outcome.done():
        wait([outcome], _SECONDS_TO_INSIST)
    if outcome.done():
        return outcome.result()
    # The thread dies as soon as it runs Python again, so it cannot disturb the next example.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Interrupt))
    raise Interrupt
