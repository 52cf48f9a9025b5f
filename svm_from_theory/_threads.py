"""Blocked loops on several cores.

They use as many threads as BLAS is allowed, so OMP_NUM_THREADS, threadpoolctl and joblib's workers limit
them too. Meanwhile BLAS itself runs on one thread: its idle threads spin, and would halve our speed.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

_Item = TypeVar("_Item")

# BLAS's limit is global, so one caller at a time leads a team. Any other caller works alone.
_leading = threading.Lock()
_local = threading.local()
# A thread is worth waking for about this many multiplications.
_WORTH_WAKING = 4e6


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (SciPy brings a second BLAS, which must be loaded to be seen.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def team() -> Iterator[None]:
    """Keep the threads ready across many calls of `spread`."""
    if not _leading.acquire(blocking=False):
        yield
        return
    try:
        # cvxpy's solvers bring a BLAS built without threads. Its count of 1 is no limit of the user's.
        threaded = [blas for blas in _blas().info() if blas.get("threading_layer") != "disabled"]
        size = min((blas["num_threads"] for blas in threaded), default=1)
        with _blas().limit(limits=1), ThreadPoolExecutor(max(size - 1, 1)) as pool:
            _local.team = pool, size
            yield
    finally:
        _local.team = None
        _leading.release()


def threads_for(multiplications: float) -> int:
    """Into how many parts to cut this much work, inside a `team`."""
    size = _local.team[1] if getattr(_local, "team", None) and not hasattr(_local, "stop") else 1
    return max(1, int(min(size, multiplications / _WORTH_WAKING)))


def spread(task: Callable[[_Item], Any], items: Sequence[_Item]) -> None:
    """Call `task` on every item, in any order.

    After an error or Ctrl-C no further item is started, here or in a `spread` inside a running task.
    """
    if len(items) < 2 or hasattr(_local, "stop"):
        for item in items:
            if hasattr(_local, "stop") and _local.stop.is_set():
                raise CancelledError
            task(item)
        return
    waiting, stop = deque(items), threading.Event()

    def work() -> None:
        _local.stop = stop
        try:
            while not stop.is_set():
                try:
                    item = waiting.popleft()
                except IndexError:
                    return
                task(item)
        except CancelledError:
            pass  # The error that stopped the work is raised by the thread that met it.
        except BaseException:
            stop.set()
            raise
        finally:
            del _local.stop

    with team():
        pool, size = getattr(_local, "team", None) or (None, 1)
        helpers = [pool.submit(work) for _ in range(min(size, len(items)) - 1)] if pool else []
        try:
            work()
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        finally:
            stop.set()
