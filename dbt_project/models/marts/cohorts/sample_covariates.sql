select
    cohort,
    sample_id,
    covariate,
    number,
    level,
    problem
from {{ ref('int_sample_covariates') }}
where is_corrected_for
