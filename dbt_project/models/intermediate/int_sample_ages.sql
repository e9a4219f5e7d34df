{% set number = '[0-9]+(?:[.,][0-9]+)?' %}
{% set unit = '(years?|yrs?|y|months?|mos?|m|weeks?|wks?|w|days?|d)' %}

with written as (
    select
        attributes.cohort,
        attributes.sample_id,
        attributes.key,
        attributes.value as written_age,
        labels.failed_filter is null and (labels.matches_case or labels.matches_control) as is_labelled
    from {{ ref('int_cohort_attributes') }} as attributes
    inner join {{ ref('stg_cohorts') }} as cohorts
        on attributes.cohort = cohorts.cohort and attributes.key = cohorts.age_key
    inner join {{ ref('int_sample_labels') }} as labels
        on attributes.cohort = labels.cohort and attributes.sample_id = labels.sample_id
),

-- A bound (>90, 90+) counts as its number, and a range (60-69) as its middle.
split as (
    select
        *,
        regexp_extract(
            lower(written_age),
            '^(?:aged?:? ?)?[<>=≤≥~ ]*(-?{{ number }})(?: ?(?:-|–|to) ?({{ number }}))?\+?[ -]?{{ unit }}?'
            || '(?:,? ?(\d+) ?(?:months?|mos?|m))?(?:[ -]?old|[./]?o| of age)?\.?\+?$',
            ['low', 'high', 'unit', 'months']
        ) as parts,
        regexp_extract(key, '(?:^|[^a-z])(months?|weeks?|days?)(?:$|[^a-z])', 1) as key_unit
    from written
),

in_years as (
    select
        *,
        {{ as_number("parts['low']") }} as low,
        (low + coalesce({{ as_number("parts['high']") }}, low)) / 2
        / case left(coalesce(nullif(parts['unit'], ''), key_unit), 1)
            when 'm' then 12
            when 'w' then 365.25 / 7
            when 'd' then 365.25
            else 1
        end
        + coalesce({{ as_number("parts['months']") }} / 12, 0) as years
    from split
),

judged as (
    select
        *,
        median(years) filter (where is_labelled) over (partition by cohort) as median_years,
        median_years between 18 and 125 and (years < 1 and median_years > 18 or years > 125) as is_impossible
    from in_years
)

select
    cohort,
    sample_id,
    case when is_impossible is not true then years end as age,
    case
        when is_impossible then 'age ''' || written_age || ''' cannot be right among adults'
        when years is null and {{ unless_unknown('written_age') }} is not null
            then 'age ''' || written_age || ''' is not understood'
    end as age_problem
from judged
