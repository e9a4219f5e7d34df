with _models as (
    select * from {{ ref('int_given_models') }}
),

_samples as (
    select distinct sample_id from {{ ref('int_given_cells') }}
),

_inputs as (
    select
        *,
        (coalesce(corrected, fill) - centre) * factor as z
    from {{ ref('int_given_shifts') }}
),

_distances as (
    select
        _inputs.run_id,
        _inputs.sample_id,
        vectors.dual_weight,
        sum(pow(_inputs.z - vectors.value, 2)) as squared
    from _inputs
    inner join {{ ref('stg_model_support_vectors') }} as vectors
        on _inputs.run_id = vectors.run_id and _inputs.position = vectors.position
    group by _inputs.run_id, _inputs.sample_id, vectors.vector, vectors.dual_weight
),

_kernels as (
    select
        _distances.run_id,
        _distances.sample_id,
        sum(_distances.dual_weight * exp(-_models.gamma * _distances.squared)) as radial
    from _distances
    inner join _models on _distances.run_id = _models.run_id
    group by _distances.run_id, _distances.sample_id
),

_sums as (
    select
        run_id,
        sample_id,
        sum(weight * z) as linear,
        sum(weight * asinh(z) + band_weight * abs(asinh(z))) as arcsinh,
        case
            when count(value) = 0 then 'no marker has a value'
            when bool_or(is_other_assay) then null
            when 2 * count(*) filter (where is_far) > count(value) then 'most markers are not on the model''s scale'
        end as problem,
        list(feature_id order by position) filter (where value is null) as missing_markers,
        list_sort(any_value(missing_covariates)) as missing_covariates,
        list(feature_id order by position) filter (where is_far) as implausible_markers,
        bool_or(is_uncalibrated) as is_uncalibrated
    from _inputs
    group by run_id, sample_id
)

select
    _models.panel,
    _models.classifier,
    _samples.sample_id,
    case when coalesce(refusals.problem, _sums.problem) is null then _models.intercept end
    + case _models.kind when 'radial' then _kernels.radial when 'linear' then _sums.linear else _sums.arcsinh end
        as score,
    case when _models.is_log_odds and not _sums.is_uncalibrated then 1 / (1 + exp(-score)) end as probability,
    case
        when not _sums.is_uncalibrated
            then score > _models.threshold or (_models.is_tie_a_case and score = _models.threshold)
    end as predicted_case,
    _sums.missing_markers,
    _sums.missing_covariates,
    _sums.implausible_markers,
    _models.run_id,
    _models.is_stale,
    coalesce(refusals.problem, _sums.problem) as problem,
    _sums.is_uncalibrated
from _models
cross join _samples
inner join {{ ref('int_given_problems') }} as refusals on _models.run_id = refusals.run_id
left join _sums on _models.run_id = _sums.run_id and _samples.sample_id = _sums.sample_id
left join _kernels on _models.run_id = _kernels.run_id and _samples.sample_id = _kernels.sample_id
