from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from panelhouse.marts.model_scores import model_scores
    from panelhouse.marts.relations import CohortRelations, unbuilt

    relations = CohortRelations(
        samples=dbt.ref("int_samples"),
        features=dbt.ref("int_cohort_features"),
        measurements=dbt.ref("stg_dataset_features"),
    )
    pairs = unbuilt(dbt, dbt.ref("int_model_cohorts"), "scores_version")
    return model_scores(pairs, dbt.ref("stg_models"), relations, dbt.ref("stg_feature_genes"))
