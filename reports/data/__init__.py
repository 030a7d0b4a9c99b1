"""A run as rows: one for each seat, decision, message, judgment or chat."""

from .files import write_data
from .tables import TABLES, Rows, data

__all__ = ["TABLES", "Rows", "data", "write_data"]
