"""Commands that put datasets, cohorts, gene lists and pools into a warehouse."""
