select
    cohort,
    sample_id,
    label,
    is_case,
    age,
    sex,
    subject,
    batch,
    stratum,
    case exclusion_code
        when 'filtered_out' then 'left out by the filter on ' || failed_filter
        when 'both_classes'
            then if(outcome = 'several classes', 'matches several classes', 'matches both case and control')
        when 'no_label' then 'has no label'
        when 'other_label' then if(outcome = 'two classes', 'is neither case nor control', 'has another label')
        when 'no_time' then 'has no time of 0 or more'
        when 'no_values' then 'has no values'
        when 'missing_covariate' then covariate_problems
    end as exclusion_reason,
    sample_position,
    value_sum,
    cohort_version,
    exclusion_code,
    time,
    outcome_value,
    class_name
from {{ ref('int_samples') }}
