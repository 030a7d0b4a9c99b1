"""Compile a LaTeX file, where that can be done."""

import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext"
)


def compiled(file):
    """The text of the PDF, and the log."""
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", file.name]
    done = subprocess.run(command, cwd=file.parent, capture_output=True, timeout=240)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-1500:]
    text = subprocess.run(
        ["pdftotext", "-layout", file.with_suffix(".pdf"), "-"], capture_output=True, check=True
    )
    return text.stdout.decode(), log
