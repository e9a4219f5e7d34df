"""Gene identity: names in platforms, tables, lists and networks, and the HGNC symbols they stand for."""
