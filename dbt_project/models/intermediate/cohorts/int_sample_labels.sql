with attributes as (
    select * from {{ ref('int_cohort_attributes') }}
),

tested as (
    select
        attributes.cohort,
        attributes.sample_id,
        rules.purpose,
        rules.key,
        any_value(attributes.value) as value,
        coalesce(bool_or({{ matches('attributes.value', 'rules.pattern') }}), false) as is_match,
        min(rules.stratum) filter (where {{ matches('attributes.value', 'rules.pattern') }}) as stratum
    from attributes
    inner join {{ ref('stg_cohort_rules') }} as rules
        on attributes.cohort = rules.cohort and attributes.key = rules.key
    group by attributes.cohort, attributes.sample_id, rules.purpose, rules.key
)

select
    cohort,
    sample_id,
    any_value(value) filter (where purpose in ('case', 'control')) as label,
    bool_or(purpose = 'case' and is_match) as matches_case,
    bool_or(purpose = 'control' and is_match) as matches_control,
    min(key) filter (where purpose = 'where' and not is_match) as failed_filter,
    min(stratum) as mapped_stratum
from tested
group by cohort, sample_id
