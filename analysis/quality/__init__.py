"""A first look at a cohort: its samples' levels and gaps, its principal components, outliers and sex."""
