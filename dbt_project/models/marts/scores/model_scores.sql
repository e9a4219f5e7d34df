with matches as (
    select * from {{ ref('int_model_features') }}
    qualify
        count(distinct position) over (partition by run_id, cohort) = (
            select count(*) from {{ source('results', 'model_markers') }} as markers
            where markers.run_id = int_model_features.run_id
        )
),

readings as (
    select
        matches.run_id,
        matches.cohort,
        samples.sample_id,
        matches.position,
        loaded.measured[samples.sample_position] as measured,
        scales.scale,
        samples.value_sum as library_size
    from matches
    inner join {{ source('raw', 'dataset_features') }} as loaded
        on matches.dataset = loaded.dataset and matches.feature_position = loaded.feature_position
    inner join {{ ref('samples') }} as samples on matches.cohort = samples.cohort
    inner join {{ ref('cohort_scales') }} as scales on matches.cohort = scales.cohort
),

-- Age and sex count wherever they are known, also in a cohort that does not correct for them.
known_facts as (
    select
        cohort,
        sample_id,
        covariate,
        any_value(number) as number,
        any_value(level) as level
    from (
        select * exclude (problem) from {{ ref('sample_covariates') }}
        union all
        select
            cohort,
            sample_id,
            unnest(['age', 'sex']) as covariate,
            unnest([age, null]) as number,
            unnest([null, sex]) as level
        from {{ ref('samples') }}
    )
    group by cohort, sample_id, covariate
)

select * from ({{ scores('readings', 'known_facts') }})
