"""Run someone else's code quietly, repeatably and for a limited time. A browser can do all three."""

import contextlib
import io
import logging
import os
import random
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from svm_from_theory.crosscheck.solvers.source import is_own

# Limits are in processor time, so that a busy machine changes no outcome. A browser has only the one clock.
_IN_BROWSER = sys.platform == "emscripten"
clock = time.monotonic if _IN_BROWSER else time.process_time
# A solver that sleeps is waited for this many times as long.
_PATIENCE = 10


class OutOfTime(BaseException):
    """Not an Exception, so that a solver's own `except Exception` cannot swallow it."""


@contextlib.contextmanager
def contained(seconds: float) -> Iterator[None]:
    """Hide all output, seed the global generators, and raise OutOfTime after `seconds`."""
    with quiet(), _seeded(), _time_limit(seconds):
        yield


def place(file: str, line: int) -> str:
    return f"{Path(file).name}, line {line}".encode("ascii", "backslashreplace").decode()


def own_place(stack: traceback.StackSummary) -> str:
    """The last line of the author's own code in this stack, in brackets."""
    own = [frame for frame in stack if is_own(frame.filename)]
    return f" ({place(own[-1].filename, own[-1].lineno or 0)})" if own else ""


def described(error: BaseException) -> str:
    """The exception in one ASCII line, with the last line of the author's own code that it passed through."""
    where = own_place(traceback.extract_tb(error.__traceback__))
    message = " ".join(str(error).split())[:100]
    return f"{type(error).__name__}: {message}{where}".encode("ascii", "backslashreplace").decode()


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """nbgrader fails a cell that writes to standard error, and Jupyter also relays what C code writes."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(_Nowhere()))
        stack.enter_context(contextlib.redirect_stderr(_Nowhere()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        if not _IN_BROWSER:
            with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
                kept = os.dup(2)
                stack.callback(os.close, kept)
                stack.callback(os.dup2, kept, 2)
                os.dup2(nowhere.fileno(), 2)
        yield


@contextlib.contextmanager
def _seeded() -> Iterator[None]:
    ours, numpys = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(ours)
        np.random.set_state(numpys)


@contextlib.contextmanager
def tracing(tracer: Any) -> Iterator[None]:
    """`sys.settrace`, giving a debugger or a coverage tool its place back."""
    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(before)


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt Python code that runs too long. Unlike an alarm signal, this also works on Windows."""
    deadline, latest = clock() + seconds, time.monotonic() + _PATIENCE * seconds
    finished, thread = threading.Event(), threading.get_ident()

    def is_late() -> bool:
        return clock() > deadline or time.monotonic() > latest

    def at_each_line(frame: FrameType, event: str, argument: Any) -> Any:
        if not is_own(frame.f_code.co_filename):
            return None
        if is_late():
            raise OutOfTime
        return at_each_line

    def watch() -> None:
        import ctypes

        while not finished.wait(min(seconds, 0.1)):
            if is_late():  # Again and again, since a bare `except:` swallows anything.
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread), ctypes.py_object(OutOfTime)
                )

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
    except RuntimeError:  # A browser has no threads.
        with tracing(at_each_line):
            yield
        return
    try:
        yield
    finally:
        finished.set()
        watcher.join()
