"""Our games as environments for training: reset and step, and the adapters for other libraries."""
