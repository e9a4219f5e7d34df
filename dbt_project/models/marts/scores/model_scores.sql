with scored as (
    select
        pairs.run_id,
        pairs.cohort,
        unnest(scores.samples) as fields
    from {{ ref('int_model_cohorts') }} as pairs
    inner join {{ ref('int_model_scores') }} as scores on pairs.scores_version = scores.scores_version
)

select
    models.panel,
    models.classifier,
    scored.cohort,
    scored.fields['sample_id'] as sample_id,
    scored.fields['score'] as score,
    scored.fields['probability'] as probability,
    scored.fields['predicted_case'] as predicted_case,
    scored.fields['missing_markers'] as missing_markers,
    scored.fields['missing_covariates'] as missing_covariates,
    scored.fields['implausible_markers'] as implausible_markers,
    models.run_id,
    models.is_stale,
    scored.fields['is_uncalibrated'] as is_uncalibrated,
    scored.fields['predicted_group'] as predicted_group
from scored
inner join {{ ref('stg_models') }} as models on scored.run_id = models.run_id
