"""Files and GEO to Arrow tables. Knows formats; never opens the database."""
