"""OpenSpiel's games. The library applies the rules; the draws, the events and the wording are ours."""

from .catalogue import build, names, refusal

__all__ = ["build", "names", "refusal"]
