"""One match as a page that plays it. Python computes all that it shows, and its script only displays."""
