"""The report: one HTML file, and its figures one by one, drawn from stored tables."""
