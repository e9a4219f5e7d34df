from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from panelhouse.marts.fitted_features import sample_designs
    from panelhouse.marts.relations import unbuilt

    return sample_designs(unbuilt(dbt, dbt.ref("stg_cohorts"), "cohort_version"), dbt.ref("int_samples"))
