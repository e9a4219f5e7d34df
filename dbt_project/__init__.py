"""The dbt project that turns raw tables into tidy, corrected marts."""
