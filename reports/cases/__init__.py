"""The cases behind the counts of a report."""
