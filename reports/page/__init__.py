"""The report as one HTML file. Jinja and matplotlib are imported only when one is rendered."""
