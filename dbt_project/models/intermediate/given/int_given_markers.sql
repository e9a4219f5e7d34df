with _models as (
    select * from {{ ref('int_given_models') }}
),

_samples as (
    select distinct sample_id from {{ ref('int_given_cells') }}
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
    _samples.sample_id,
    _models.takes_logarithm,
    _models.takes_counts,
    _models.training_levels[markers.position] as training,
    _models.gap_pulls[markers.position] as gap_pull,
    _models.gap_levels,
    scaled.value,
    coalesce(scaled.is_normalised, false) as is_normalised,
    coalesce(scaled.is_normalised and scaled.is_converted, false) as is_other_assay,
    coalesce(effects.effect, 0) as effect,
    case when isinf(scaled.value) then markers.floor else scaled.value end
    - coalesce(effects.effect, 0) as corrected,
    isfinite(scaled.value) and scaled.value not between markers.lowest and markers.highest
    and (scaled.value != 0 or _models.takes_logarithm) as is_far,
    effects.missing_covariates
from {{ ref('stg_model_markers') }} as markers
inner join _models on markers.run_id = _models.run_id
cross join _samples
left join {{ ref('int_given_scaled') }} as scaled
    on
        markers.run_id = scaled.run_id and markers.position = scaled.position
        and _samples.sample_id = scaled.sample_id
left join {{ ref('int_given_effects') }} as effects
    on
        markers.run_id = effects.run_id and markers.position = effects.position
        and _samples.sample_id = effects.sample_id
