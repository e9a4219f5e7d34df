from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from panelhouse.marts.correction import design_rows, unbuilt

    built = str(dbt.this) if dbt.is_incremental else None
    cohorts = unbuilt(session, dbt.ref("stg_cohorts"), built)
    return design_rows(cohorts, dbt.ref("samples"), dbt.ref("sample_covariates"))
