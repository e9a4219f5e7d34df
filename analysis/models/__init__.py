"""A model: fitted steps, a classifier and its threshold."""
