"""The tables of a report as Markdown and LaTeX, for a paper."""
