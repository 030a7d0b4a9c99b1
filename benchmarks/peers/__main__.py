"""Measure darkforest beside its peers in one run, and exit with 1 if a target is missed.

`make bench` installs the peers and runs this. docs/reference/performance.md gives the method.
"""

import argparse
import compileall
import json
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from figures import Figure, median_of, table
from measure import ROOT, Bench, Failed, machine
from rows import ONCE, ROWS

HOME = ROOT / ".bench"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench BENCH=...", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the full sizes, such as 0.05")
    parser.add_argument("--repeats", type=int, choices=(1, 3, 5, 7, 9), default=3, help="default: 3")
    parser.add_argument(
        "--json", type=Path, default=HOME / "results.json", help="default: .bench/results.json"
    )
    parser.add_argument("--scratch", type=Path, default=HOME, help="a folder on the disk to be measured")
    given = parser.parse_args()
    if not 0 < given.scale <= 100:
        parser.error("--scale must be above 0 and at most 100")
    try:
        for folder in (given.scratch, given.json.parent):
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"{error.filename} cannot be made: {error.strerror}")
    return given


def main() -> int:
    given = arguments()
    about = machine()
    # pip compiled the peers as it installed them, which it does not do for an editable install.
    for package in ROOT.glob("*/__init__.py"):
        compileall.compile_dir(package.parent, quiet=2)
    figures: list[Figure] = []
    seconds: dict[str, float] = {}
    failures: dict[str, str] = {}
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=given.scratch.resolve()) as scratch:
        places = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(given.repeats))
        benches = [Bench(place, given.scale) for place in places]
        for name in (name for name in ROWS if name in given.rows):
            print(f"{name}:", file=sys.stderr)
            started = time.monotonic()
            try:
                repeats = [list(ROWS[name](bench)) for bench in (benches[:1] if name in ONCE else benches)]
                figures += map(median_of, zip(*repeats, strict=True))
            except Failed as failure:
                failures[name] = str(failure)
            seconds[name] = round(time.monotonic() - started, 1)
            # After every row, so that an interrupted run keeps what it has measured.
            results = {
                "machine": about,
                "scale": given.scale,
                "figures": [figure.record() for figure in figures],
                "failures": failures,
                "row_seconds": seconds,
                "commands": [asdict(cost) for bench in benches for cost in bench.costs],
            }
            given.json.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")

    print(f"\n{table(figures)}\n")
    for name, value in about.items():
        print(f"{name}: {value}")
    if given.scale != 1:
        print(f"Sizes are {given.scale:g} of the full ones, for which the targets are set.")
    for name, failure in failures.items():
        print(f"\n{name} was NOT MEASURED: {failure}")
    print(f"Also in {given.json}")
    return 2 if failures else int(any(figure.met is False for figure in figures))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
