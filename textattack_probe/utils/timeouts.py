"""Ends a call that overruns its time, even one that waits on a model which never answers."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

Value = TypeVar("Value")

_LONGEST_WAIT = 1e6
_SECONDS_TO_INSIST = 0.5

_shields: list[None] = []


class TimedOut(Exception):
    """The call did not return in time."""


class _Interrupt(BaseException):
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
    # A signal leaves the model in the thread that made it, but only the main thread of a POSIX process gets one.
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        return _with_alarm(seconds, function)
    return _in_thread(seconds, function)


def _with_alarm(seconds: float, function: Callable[[], Value]) -> Value:
    running = True

    def interrupt(_: int, frame: FrameType | None) -> None:
        if running and not _shields and not _is_importing(frame):
            raise _Interrupt

    started = time.monotonic()
    old_handler = signal.signal(signal.SIGALRM, interrupt)
    old_delay, old_interval = signal.setitimer(signal.ITIMER_REAL, seconds, _SECONDS_TO_INSIST)
    try:
        try:
            return function()
        finally:
            running = False
    except _Interrupt:
        raise TimedOut("The model did not answer in time.") from None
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


def _in_thread(seconds: float, function: Callable[[], Value]) -> Value:
    outcome: Future[Value] = Future()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    wait([outcome], seconds)
    while _shields and not outcome.done():
        wait([outcome], _SECONDS_TO_INSIST)
    if outcome.done():
        return outcome.result()
    # The thread dies as soon as it runs Python again, so it cannot disturb the next example.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Interrupt))
    raise TimedOut("The model did not answer in time.")
