"""Gene lists, networks and HGNC downloads. Their readers build on `tables`, which builds on `genes`."""
