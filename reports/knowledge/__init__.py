"""What one viewpoint knows of a match, folded from the events that it was told.

The terminal's pictures and the page's boards both draw from here, so they cannot disagree.
"""
