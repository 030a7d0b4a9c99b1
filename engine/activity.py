"""What the library is busy with, for a display to poll. Nothing here prints, or changes a result.

A long pass notes itself here, so that the functions between it and a command need no argument for progress.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

_Item = TypeVar("_Item")
Pause = Callable[[], AbstractContextManager[object]]


@dataclass(slots=True, eq=False)
class Step:
    doing: str
    unit: str = ""  # what `done` and `total` count; empty if nothing is counted
    total: int | None = None
    done: int = 0


# A thread that sets this is told how far its own passes have come, and so can pause or give up in a long one.
WATCHER = ContextVar[Callable[[str], None] | None]("watcher", default=None)
_STRIDE = 200  # items between two such calls

_open: list[Step] = []
_pauses: list[Pause] = [nullcontext]


def current() -> Step | None:
    """The step that began last. Another thread may ask."""
    return next(iter(_open[-1:]), None)


@contextmanager
def step(doing: str, unit: str = "", total: int | None = None) -> Generator[Step]:
    _open.append(begun := Step(doing, unit, total))
    try:
        yield begun
    finally:
        _open.remove(begun)


def counted(items: Iterable[_Item], doing: str, unit: str, total: int | None = None) -> Iterator[_Item]:
    """The same items, as a step that lasts while they are being taken."""
    with step(doing, unit, len(items) if isinstance(items, Sized) else total) as taking:
        for item in items:
            yield item
            taking.done += 1
            if taking.done % _STRIDE == 0 and (tell := WATCHER.get()):
                tell(f"{taking.done:,}{f' of {taking.total:,}' if taking.total else ''} {unit}")


@contextmanager
def displayed(pause: Pause) -> Generator[None]:
    """For the display, which says how it is taken off the terminal."""
    _pauses.append(pause)
    try:
        yield
    finally:
        _pauses.remove(pause)


def paused() -> AbstractContextManager[object]:
    """For code that uses the terminal itself: no progress is on it meanwhile."""
    return _pauses[-1]()
