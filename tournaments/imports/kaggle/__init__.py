"""Episodes of Kaggle Game Arena, re-executed under the rules of OpenSpiel's games."""

from .importing import FORMAT, import_episodes

__all__ = ["FORMAT", "import_episodes"]
