"""The tables of a warehouse, declared once."""
