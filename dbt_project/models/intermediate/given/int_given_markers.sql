with models as (
    select * from {{ ref('int_given_models') }}
),

measurements as (
    select
        *,
        greatest(sum(measured) over (partition by run_id, sample_id), 0) as library_size
    from {{ ref('int_given_measurements') }}
),

-- Minus infinity stands for the logarithm of zero or less, until the marker's floor takes its place.
scaled as (
    select
        measurements.run_id,
        measurements.sample_id,
        measurements.position,
        case
            when measurements.measured is null or not models.takes_logarithm then measurements.measured
            when models.takes_counts
                then log2((greatest(measurements.measured, 0) + 0.5) / (measurements.library_size + 1) * 1e6)
            when models.floors_at_one then log2(greatest(measurements.measured, 1))
            when measurements.measured > 0 then log2(measurements.measured)
            else '-inf'::double
        end as value
    from measurements
    inner join models on measurements.run_id = models.run_id
    where measurements.position is not null
),

averaged as (
    select
        run_id,
        sample_id,
        position,
        coalesce(avg(value) filter (where isfinite(value)), min(value)) as value
    from scaled
    group by run_id, sample_id, position
),

samples as (
    select distinct sample_id from {{ ref('int_given_cells') }}
),

-- A covariate that is unknown takes its training mean.
terms as (
    select
        slopes.run_id,
        samples.sample_id,
        slopes.position,
        slopes.covariate,
        case
            when slopes.level is null and isfinite(facts.number) then facts.number
            when list_contains(slopes.levels, facts.level) then (facts.level = slopes.level)::double
        end as known,
        slopes.slope * (coalesce(known, slopes.mean) - slopes.centre) as effect
    from {{ ref('stg_model_slopes') }} as slopes
    inner join models on slopes.run_id = models.run_id
    cross join samples
    left join {{ ref('int_given_covariates') }} as facts
        on slopes.run_id = facts.run_id and samples.sample_id = facts.sample_id and slopes.covariate = facts.covariate
),

effects as (
    select
        run_id,
        sample_id,
        position,
        sum(effect) as effect,
        list(distinct covariate) filter (where known is null and covariate is not null) as missing_covariates
    from terms
    group by run_id, sample_id, position
)

select
    markers.run_id,
    markers.position,
    markers.feature_id,
    markers.lowest,
    markers.highest,
    markers.floor,
    markers.fill,
    markers.centre,
    markers.factor,
    markers.weight,
    markers.band_weight,
    samples.sample_id,
    models.takes_logarithm,
    models.takes_counts,
    models.training_levels[markers.position] as training,
    averaged.value,
    coalesce(effects.effect, 0) as effect,
    case when isinf(averaged.value) then markers.floor else averaged.value end
    - coalesce(effects.effect, 0) as corrected,
    isfinite(averaged.value) and averaged.value not between markers.lowest and markers.highest
    and (averaged.value != 0 or models.takes_logarithm) as is_far,
    effects.missing_covariates
from {{ ref('stg_model_markers') }} as markers
inner join models on markers.run_id = models.run_id
cross join samples
left join averaged
    on
        markers.run_id = averaged.run_id and markers.position = averaged.position
        and samples.sample_id = averaged.sample_id
left join effects
    on
        markers.run_id = effects.run_id and markers.position = effects.position
        and samples.sample_id = effects.sample_id
