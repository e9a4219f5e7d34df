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
            then case outcome
                when 'several classes' then 'matches several classes' else 'matches both case and control'
            end
        when 'no_label' then 'has no label'
        when 'other_label'
            then case outcome when 'two classes' then 'is neither case nor control' else 'has another label' end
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
