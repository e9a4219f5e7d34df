select
    cohort,
    unnest(sample_ids) as sample_id,
    feature_id,
    unnest(are_cases) as is_case,
    unnest(scaled) as value,
    {{ corrected('unnest(scaled)', 'slopes', 'unnest(designs)') }} as corrected_value
from {{ ref('int_feature_arrays') }}
