"""The methods text, one subject to a file. It is written from the record of the runs behind the report."""
