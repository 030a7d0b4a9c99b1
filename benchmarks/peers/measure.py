"""Run a whole command, ours or a peer's, and say what it cost from start to exit. Needs a Unix."""

import os
import platform
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import psutil

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
RELEASE = "3365e4e"  # the release that is measured as a further peer; `make bench` installs it
_SAMPLE_S = 0.05


class Failed(Exception):
    """A command did not do the work, so there is no figure."""


@dataclass(frozen=True)
class Cost:
    command: str
    wall_s: float
    cpu_s: float  # user and system, of the process and its workers
    peak_bytes: int | None  # resident, summed over the process tree; None unless asked for


class Bench:
    def __init__(self, scratch: Path, scale: float) -> None:
        self.scratch, self._scale = scratch, scale
        self.costs: list[Cost] = []
        self.output = ""  # of the last command
        # No key, proxy, hook or telemetry setting of the user's reaches a command, nor a .env further up.
        self._environment = {"PATH": os.environ.get("PATH", ""), "HOME": str(scratch), "PYTHONUTF8": "1"}
        self._environment |= {"DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1", "OTEL_SDK_DISABLED": "true"}
        (scratch / ".env").touch()

    def size(self, full: int) -> int:
        return max(round(full * self._scale), 2)

    def ours(self, *words: object, memory: bool = False) -> Cost:
        return self._run(Path(sys.executable), Path(sys.executable).with_name("darkforest"), words, memory)

    def release(self, *words: object) -> Cost:
        programs = ROOT / ".releases" / RELEASE / "venv" / "bin"
        return self._run(programs / "python", programs / "darkforest", words, False)

    def peer(self, *words: object) -> Cost:
        return self._run(Path(sys.executable), HERE / "peer.py", words, False)

    def _run(self, python: Path, script: Path, words: tuple[object, ...], memory: bool) -> Cost:
        shown = " ".join([script.name, *map(str, words)])
        out, errors = self.scratch / "stdout", self.scratch / "stderr"
        peaks, ended = [0], threading.Event()
        with out.open("wb") as stdout, errors.open("wb") as stderr:
            started = time.monotonic()
            process = subprocess.Popen(
                [python, script, *map(str, words)],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=self.scratch,
                env=self._environment,
            )
            if memory:
                threading.Thread(target=_watch, args=(process.pid, peaks, ended), daemon=True).start()
            try:
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
            finally:
                ended.set()
                process.kill()  # does nothing once it has ended
                process.wait()
            wall_s = time.monotonic() - started
        self.output = out.read_text(encoding="utf-8", errors="replace")
        if process.returncode:
            said = self.output[-500:] + errors.read_text(encoding="utf-8", errors="replace")[-1500:]
            raise Failed(f"`{shown}` ended with {process.returncode}:\n{said}")
        # The system's own figure catches a spike between two samples, but only in a single process.
        largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        cost = Cost(shown, wall_s, usage.ru_utime + usage.ru_stime, max(*peaks, largest) if memory else None)
        self.costs.append(cost)
        print(f"  {wall_s:7.2f} s, {cost.cpu_s:7.2f} s of CPU  {shown}", file=sys.stderr)
        return cost


def _watch(pid: int, peaks: list[int], ended: threading.Event) -> None:
    while not ended.wait(_SAMPLE_S):
        with suppress(psutil.Error):
            root = psutil.Process(pid)
            resident = sum(process.memory_info().rss for process in [root, *root.children(recursive=True)])
            peaks[0] = max(peaks[0], resident)


def machine() -> dict[str, str]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
        processor = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = []
    for name in ("darkforest", "textarena", "open_spiel", "inspect-ai"):
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return {
        "Hardware": f"{processor}, {cores} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB",
        "System": f"{platform.system()} {platform.machine()}, Python {platform.python_version()}",
        "Versions": ", ".join(versions),
        "Load average at the start": f"{os.getloadavg()[0]:.1f}",
    }
