"""What seats did and said, as a reader is told it."""
