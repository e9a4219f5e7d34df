with written as (
    select
        attributes.cohort,
        attributes.sample_id,
        attributes.key,
        attributes.value as written_age,
        {{ age_parts('attributes.value') }} as parts,
        labels.is_labelled
    from {{ ref('int_cohort_attributes') }} as attributes
    inner join {{ ref('stg_cohorts') }} as cohorts
        on attributes.cohort = cohorts.cohort and attributes.key = cohorts.age_key
    inner join {{ ref('int_sample_labels') }} as labels
        on attributes.cohort = labels.cohort and attributes.sample_id = labels.sample_id
),

in_years as (
    select
        *,
        {{ age_in_years('parts', 'key') }} as years
    from written
),

judged as (
    select
        *,
        median(years) filter (where is_labelled) over (partition by cohort) as median_years,
        {{ is_impossible_among_adults('years', 'median_years') }} as is_impossible
    from in_years
)

select
    cohort,
    sample_id,
    case when not is_impossible then years end as age,
    case
        when is_impossible then 'age ''' || written_age || ''' cannot be right among adults'
        when years is null and {{ unless_unknown('written_age') }} is not null
            then 'age ''' || written_age || ''' is not understood'
    end as age_problem
from judged
