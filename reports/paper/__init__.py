"""The report's tables for a paper, as Markdown or LaTeX."""
