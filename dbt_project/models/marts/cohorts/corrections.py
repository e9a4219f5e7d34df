from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from panelhouse.marts.correction import fits, unbuilt

    built = str(dbt.this) if dbt.is_incremental else None
    cohorts = unbuilt(session, dbt.ref("stg_cohorts"), built)
    return fits(cohorts, dbt.ref("int_correction_designs"), dbt.ref("cohort_features"), dbt.ref("int_scaled_values"))
