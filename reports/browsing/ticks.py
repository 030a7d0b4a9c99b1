"""How slow work reports to the screen that waits for it."""

from collections.abc import Callable

# It is told in words how far the work has come, and may raise to end it.
Tick = Callable[[str], None]
