"""Find speech, notes, reasoning and rationales across all matches."""

from .hits import KINDS, Hit
from .searching import Found, Search, search

__all__ = ["KINDS", "Found", "Hit", "Search", "search"]
