with cohorts as (
    {{ cohorts_to_build() }}
),

used as (
    select
        keys.*,
        cohorts.cohort_version
    from {{ ref('int_cohort_keys') }} as keys
    inner join cohorts on keys.cohort = cohorts.cohort
),

loaded_samples as (
    select * from {{ ref('stg_dataset_samples') }}
),

feature_cells as (
    select
        dataset,
        feature_position,
        generate_subscripts(measured, 1) as sample_position,
        nullif(unnest(measured), '-inf') as measured
    from {{ ref('stg_dataset_features') }}
    where
        dataset in (select used.dataset from used)
        and feature_position in (select used.feature_position from used)
),

-- A key can name an override, an attribute, a column that was loaded as a feature, or the sample's id.
found as (
    select
        used.cohort,
        loaded_samples.sample_id,
        used.key,
        coalesce(
            overrides.value,
            attributes.value,
            regexp_replace(feature_cells.measured::varchar, '\.0$', ''),
            case when used.key = 'sample_id' then loaded_samples.sample_id end
        ) as value,
        used.cohort_version
    from used
    inner join loaded_samples on used.dataset = loaded_samples.dataset
    left join {{ ref('stg_cohort_overrides') }} as overrides
        on
            used.cohort = overrides.cohort
            and loaded_samples.sample_id = overrides.sample_id
            and used.key = overrides.key
    left join {{ ref('stg_dataset_attributes') }} as attributes
        on
            used.dataset = attributes.dataset
            and loaded_samples.sample_id = attributes.sample_id
            and used.key = attributes.key
    left join feature_cells
        on
            used.dataset = feature_cells.dataset
            and used.feature_position = feature_cells.feature_position
            and loaded_samples.sample_position = feature_cells.sample_position
)

select
    cohort,
    sample_id,
    key,
    nullif({{ tidy_text('value') }}, '') as value,
    cohort_version
from found
