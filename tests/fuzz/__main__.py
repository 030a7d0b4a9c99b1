"""Fuzz one parser with atheris: `PYTHONPATH=tests python -m fuzz TARGET FOLDER [libFuzzer's flags]`.

FOLDER keeps the corpus, and an input and a traceback for each distinct fault. Fuzzing goes on after a fault,
but stops at a hang or at the memory cap. With a saved input in the place of FOLDER, only that input is run.
"""

import sys
import traceback
from importlib import import_module
from pathlib import Path

from . import TARGETS
from .mutator import Mutator

FLAGS = [
    "-max_total_time=300",
    "-rss_limit_mb=2048",
    "-timeout=20",
    "-max_len=262144",
    "-print_final_stats=1",
]
# Long chains of changes, and shrinking, leave a corpus of inputs that fail the first check.
FLAGS += ["-mutate_depth=2", "-reduce_inputs=0"]


def fuzz(name, folder, flags):
    import atheris

    # Much is imported only when it is first used, so imports are instrumented to the end.
    with atheris.instrument_imports(include=["darkforest"]):
        _fuzz(atheris, import_module(f"fuzz.{name}"), folder, flags)


def _fuzz(atheris, target, folder, flags):
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    def check(data):
        try:
            target.check(data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if {"darkforest", "fuzz"} & {*Path(frame.filename).parts}][-1]
            file = folder / f"fault-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            if not file.exists():
                file.write_bytes(data)
                file.with_suffix(".txt").write_text(traceback.format_exc(), "utf-8", "backslashreplace")
                print(f"FAULT: {file}", file=sys.stderr)

    def mutate(data, most, seed):
        return target.mutate(data, Mutator(seed, atheris.Mutate))[:most]

    arguments = [sys.argv[0], *FLAGS, f"-artifact_prefix={folder}/", *flags, str(corpus)]
    atheris.Setup(arguments, check, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    if (place := Path(sys.argv[2])).is_file():
        import_module(f"fuzz.{sys.argv[1]}").check(place.read_bytes())
    else:
        fuzz(sys.argv[1], place, sys.argv[3:])
