with cohorts as (
    select * from {{ ref('stg_cohorts') }}
),

-- Spellings that differ only in letter case become one of them.
attributes as (
    select
        cohort,
        sample_id,
        key,
        min({{ unless_unknown('value') }}) over (partition by cohort, key, lower(value)) as value
    from {{ ref('int_cohort_attributes') }}
),

by_role as (
    select
        attributes.cohort,
        attributes.sample_id,
        min(lower(attributes.value)) filter (where attributes.key = cohorts.sex_key) as written_sex,
        min(attributes.value) filter (where attributes.key = cohorts.subject_key) as subject,
        min(attributes.value) filter (where attributes.key = cohorts.batch_key) as batch,
        min(attributes.value) filter (where attributes.key = cohorts.stratum_key) as stratum
    from attributes
    inner join cohorts on attributes.cohort = cohorts.cohort
    group by attributes.cohort, attributes.sample_id
),

sexed as (
    select
        *,
        {{ as_sex('written_sex', among='cohort') }} as sex
    from by_role
)

select
    labels.cohort,
    labels.sample_id,
    labels.label,
    labels.matches_case,
    labels.matches_control,
    labels.failed_filter,
    labels.is_labelled,
    labels.classes,
    labels.outcome_value,
    labels.written_time,
    {{ as_finite('labels.written_time') }} as time,  -- noqa: RF04
    ages.age,
    ages.age_problem,
    sexed.sex,
    case when sexed.sex is null then 'sex ''' || sexed.written_sex || ''' is not understood' end as sex_problem,
    sexed.subject,
    sexed.batch,
    coalesce(labels.mapped_stratum, sexed.stratum) as stratum
from {{ ref('int_sample_labels') }} as labels
inner join sexed on labels.cohort = sexed.cohort and labels.sample_id = sexed.sample_id
left join {{ ref('int_sample_ages') }} as ages on labels.cohort = ages.cohort and labels.sample_id = ages.sample_id
