from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from panelhouse.marts.correction import fits, unbuilt

    built = str(dbt.this) if dbt.is_incremental else None
    designs, scales = dbt.ref("int_correction_designs"), dbt.ref("cohort_scales")
    cohorts = dbt.ref("stg_cohorts").join(designs, "cohort_version", "semi").join(scales, "cohort_version", "semi")
    return fits(unbuilt(session, cohorts, built), designs, dbt.ref("cohort_features"), dbt.ref("int_scaled_values"))
