with listed as (
    select
        cohort,
        sample_id,
        unnest(covariates) as fields
    from {{ ref('int_samples') }}
)

select
    cohort,
    sample_id,
    fields['covariate'] as covariate,
    fields['number'] as number,
    fields['level'] as level,
    fields['problem'] as problem
from listed
where fields['is_corrected_for']
