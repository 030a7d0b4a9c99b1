"""The report's tables for a paper, as Markdown or LaTeX."""

from .writing import LATEX, MARKDOWN, PAPER, write_latex, write_markdown

__all__ = ["LATEX", "MARKDOWN", "PAPER", "write_latex", "write_markdown"]
