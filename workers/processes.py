"""Spread work over processes and get the results back in order, holding only a few at a time."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_STARTING = threading.Lock()
# Starting a process takes as long as about a hundred matches, so fewer than this are played in this one.
_FEW_MATCHES = 400


class _Worker(SpawnProcess):
    """Starts without the caller's script, which a spawned process would otherwise run again from its top.

    All work is this package's or a plug-in's, so nothing in the script is needed.
    """

    def start(self) -> None:
        with _STARTING:
            script = sys.modules["__main__"]
            sys.modules["__main__"] = ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = script


class _Spawning(SpawnContext):
    """Spawned everywhere: forking is unsafe beside threads, and Windows cannot."""

    Process = _Worker


@dataclass(frozen=True)
class LocalWorkers:
    """The `Workers` of this machine."""

    processes: int | None = 1  # None for every core, if there is enough work
    is_remote = False

    def require(self, check: Callable[[], object], common: Callable[[], object] | None = None) -> None:
        check()

    def require_shared(self, folder: Path) -> None:
        """Processes on one machine see the same files, so there is nothing to check."""

    def map_in_order(self, work: Callable[[T], R], items: Sequence[T], matches: int) -> Generator[R]:
        worthwhile = 1 if matches < _FEW_MATCHES else cores()
        return _map_in_processes(work, items, min(self.processes or worthwhile, len(items)))


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _map_in_processes(work: Callable[[T], R], items: Iterable[T], workers: int) -> Generator[R]:
    if workers <= 1:
        yield from map(work, items)
        return
    # Windows cannot wait for more processes than this.
    workers = min(workers, 61) if sys.platform == "win32" else workers
    pool = ProcessPoolExecutor(workers, _Spawning(), _follow_parent, (gc.get_threshold(),))
    waiting: deque[Future[R]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent(gc_threshold: tuple[int, int, int]) -> None:
    """Collect garbage as seldom as the parent, leave Ctrl-C to it, and do not outlive it even if it is killed."""
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
