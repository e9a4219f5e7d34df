with cohorts as (
    select * from {{ ref('stg_cohorts') }}
),

facts as (
    select * from {{ ref('int_sample_facts') }}
),

named as (
    select
        attributes.cohort,
        attributes.sample_id,
        attributes.key,
        lower({{ unless_unknown('attributes.value') }}) as written,
        bool_and(written is null or isfinite(coalesce({{ as_number('written') }}, 'nan'::double)))
        filter (where facts.is_labelled) over (partition by attributes.cohort, attributes.key) as is_numeric
    from {{ ref('int_cohort_attributes') }} as attributes
    inner join cohorts on attributes.cohort = cohorts.cohort and list_contains(cohorts.covariate_keys, attributes.key)
    inner join facts on attributes.cohort = facts.cohort and attributes.sample_id = facts.sample_id
)

select
    facts.cohort,
    facts.sample_id,
    'age' as covariate,
    facts.age as number,
    null::varchar as level,
    facts.age_problem as problem,
    cohorts.is_adjusted as is_corrected_for
from facts
inner join cohorts on facts.cohort = cohorts.cohort
where cohorts.age_key is not null

union all

select
    facts.cohort,
    facts.sample_id,
    'sex' as covariate,
    null as number,
    facts.sex as level,
    facts.sex_problem as problem,
    cohorts.is_adjusted as is_corrected_for
from facts
inner join cohorts on facts.cohort = cohorts.cohort
where cohorts.sex_key is not null

union all

select
    cohort,
    sample_id,
    key as covariate,
    case when is_numeric then {{ as_number('written') }} end as number,
    case when not is_numeric then written end as level,
    null as problem,
    true as is_corrected_for
from named
