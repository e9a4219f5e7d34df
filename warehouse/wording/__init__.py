"""The one place where notes become sentences, for the terminal, the stored messages and the report."""
