from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from panelhouse.marts.fitted_features import fitted_features
    from panelhouse.marts.relations import CohortRelations, unbuilt

    relations = CohortRelations(
        samples=dbt.ref("int_samples"),
        features=dbt.ref("int_cohort_features"),
        measurements=dbt.ref("stg_dataset_features"),
    )
    cohorts = dbt.ref("stg_cohorts").join(dbt.ref("int_cohort_scales"), "cohort, cohort_version")
    return fitted_features(unbuilt(dbt, cohorts, "cohort_version"), relations)
