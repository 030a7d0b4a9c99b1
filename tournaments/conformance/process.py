"""The process in which a game is checked, so that one that hangs or dies takes nothing else with it.

It is given a job as JSON, and prints a line of JSON for each result. If the game stops handing control
back, it prints a traceback to standard error and exits. It exits too if its parent goes away.
"""

import faulthandler
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from ...games import find_game
from ...games.plugins import error_words
from .checks import CHECKS, fingerprints
from .jobs import DETERMINISM, CheckResult, Job
from .trials import Endless, Fault, NotTested, Trial


def run_checks(trial: Trial) -> Iterator[CheckResult]:
    """Each check's result. After a match that does not end, the others would only wait for it again."""
    for name, check in CHECKS.items():
        result = _attempt(name, check, trial)
        yield {**result, "compared": trial.compared}
        if result.get("endless"):
            return


def _attempt(name: str, check: Callable[[Trial], Any], trial: Trial) -> CheckResult:
    try:
        return {"name": name, "status": "passed", "detail": check(trial)}
    except Fault as fault:
        return {"name": name, "status": "failed", "detail": str(fault)}
    except NotTested as reason:
        return {"name": name, "status": "not tested", "detail": str(reason)}
    except (Exception, SystemExit) as error:
        endless = isinstance(error, Endless)
        detail = error_words(error, with_class=not endless)
        return {"name": name, "status": "failed", "detail": detail, "endless": endless}


def _watch(trial: Trial, timeout_s: float, parent: int) -> None:
    steps = None
    while os.getppid() == parent:
        if steps != trial.steps:
            steps = trial.steps
            # Its timer needs no interpreter lock, so it also fires while the game is stuck in C.
            faulthandler.dump_traceback_later(timeout_s, exit=True)
        time.sleep(min(0.1, timeout_s / 10))
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    job: Job = json.loads(sys.argv[1])
    # Whatever the game prints goes to standard error.
    results = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    trial = Trial(find_game(job["game"]), job["seats"], job["options"], job["matches"])
    if job["suite"]:
        import jsonschema  # noqa: F401  # pyright: ignore[reportUnusedImport]  # slow: not on the game's time
    threading.Thread(target=_watch, args=(trial, job["timeout_s"], os.getppid()), daemon=True).start()

    def send(result: CheckResult) -> None:
        print(json.dumps(result), file=results, flush=True)

    if job["suite"]:
        for result in run_checks(trial):
            send(result)
            if result.get("endless"):
                os._exit(0)
    send(_attempt(DETERMINISM, lambda trial: fingerprints(trial, backwards=not job["suite"]), trial))
    # A thread that the game left running must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
