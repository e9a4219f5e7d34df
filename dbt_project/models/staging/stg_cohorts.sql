select
    definitions.cohort,
    versions.checksum as cohort_version,
    definitions.dataset,
    datasets.quantity,
    definitions.label_key,
    definitions.age_key,
    definitions.sex_key,
    definitions.covariate_keys,
    definitions.is_adjusted,
    definitions.reference,
    definitions.subject_key,
    definitions.batch_key,
    definitions.stratum_key,
    definitions.scale as requested_scale,
    definitions.scale_rule,
    definitions.normalise as requested_normalise,
    definitions.impute,
    definitions.max_missing,
    definitions.outcome,
    definitions.time_key,
    definitions.horizon
from {{ source('raw', 'cohort_definitions') }} as definitions
inner join {{ source('raw', 'input_versions') }} as versions
    on definitions.cohort = versions.name and versions.kind = 'cohort'
left join {{ source('raw', 'datasets') }} as datasets on definitions.dataset = datasets.dataset
