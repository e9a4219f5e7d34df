with used as (
    select * from {{ ref('int_cohort_keys') }}
),

loaded_samples as (
    select * from {{ ref('stg_dataset_samples') }}
),

feature_columns as (
    select
        used.cohort,
        used.key,
        [nullif(cell, '-inf') for cell in features.measured] as measured  -- noqa: RF02
    from {{ ref('stg_dataset_features') }} as features
    inner join used on features.dataset = used.dataset and features.feature_position = used.feature_position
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
            regexp_replace(feature_columns.measured[loaded_samples.sample_position]::varchar, '\.0$', ''),
            case when used.key = 'sample_id' then loaded_samples.sample_id end
        ) as value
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
    left join feature_columns on used.cohort = feature_columns.cohort and used.key = feature_columns.key
)

select
    cohort,
    sample_id,
    key,
    nullif({{ tidy_text('value') }}, '') as value
from found
