"""Commands that read cohorts, call the analysis layer and store what it returns."""
