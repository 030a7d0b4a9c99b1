"""Find speech, notes, reasoning and rationales across all matches."""

from .hits import KINDS, Asked, Hit
from .searching import Found, Search, search

__all__ = ["KINDS", "Asked", "Found", "Hit", "Search", "search"]
