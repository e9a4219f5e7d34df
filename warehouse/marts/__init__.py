"""Building the dbt marts, and reading them as arrays."""
