"""Arguments in, one call, output out."""

import atexit
import gc

__all__ = ["main"]


def main() -> None:
    """The `darkforest` command."""
    # At the usual 700, the collector keeps walking imported modules and open matches, and finds nothing.
    gc.set_threshold(20_000)
    # Nor need it walk them again as the process ends, which takes a fifth of a second. A plug-in undoes this.
    atexit.register(gc.freeze)
    # Imported here, since every spawned worker imports this package again and needs none of it.
    from .app import start

    start()
