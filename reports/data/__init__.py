"""A run as rows, for analysis and training."""
