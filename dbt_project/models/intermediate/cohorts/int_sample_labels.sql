with attributes as (
    select * from {{ ref('int_cohort_attributes') }}
),

compared as (
    select
        attributes.cohort,
        attributes.sample_id,
        attributes.value,
        rules.purpose,
        rules.key,
        rules.comparison,
        rules.stratum,
        {{ meets('attributes.value', 'rules.key', 'rules.comparison', 'rules.pattern') }} as is_met
    from attributes
    inner join {{ ref('stg_cohort_rules') }} as rules
        on attributes.cohort = rules.cohort and attributes.key = rules.key
),

-- A key's rules with = are alternatives. Each of its other rules must be met.
tested as (
    select
        cohort,
        sample_id,
        purpose,
        key,
        any_value(value) as value,
        coalesce(bool_or(is_met) filter (where comparison = '='), true)
        and bool_and(is_met or comparison = '=') as is_match,
        min(stratum) filter (where is_met) as stratum,
        list(distinct stratum) filter (where is_met) as names
    from compared
    group by cohort, sample_id, purpose, key
)

select
    cohort,
    sample_id,
    coalesce(
        any_value(value) filter (where purpose in ('case', 'control', 'class')),
        any_value({{ unless_unknown('value') }}) filter (where purpose = 'number')
    ) as label,
    bool_or(purpose = 'case' and is_match) as matches_case,
    bool_or(purpose = 'control' and is_match) as matches_control,
    min(key) filter (where purpose = 'where' and not is_match) as failed_filter,
    min(stratum) filter (where purpose = 'stratum') as mapped_stratum,
    any_value(names) filter (where purpose = 'class') as classes,
    any_value({{ as_finite('value') }}) filter (where purpose = 'number') as outcome_value,
    any_value(value) filter (where purpose = 'time') as written_time,
    failed_filter is null
    and (matches_case != matches_control or outcome_value is not null or coalesce(len(classes), 0) = 1) as is_labelled
from tested
group by cohort, sample_id
