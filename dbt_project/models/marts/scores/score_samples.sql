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

_sums as (
    select
        run_id,
        sample_id,
        sum(weight * z) as linear,
        sum(weight * asinh(z) + band_weight * abs(asinh(z))) as arcsinh,
        any_value(problem) as problem,
        list(feature_id order by position) filter (where value is null) as missing_markers,
        list_sort(any_value(missing_covariates)) as missing_covariates,
        list(feature_id order by position) filter (where is_far) as implausible_markers,
        avg(has_moved::integer) >= 0.1 as is_uncalibrated,
        list(z order by position) as inputs
    from _inputs
    group by run_id, sample_id
),

_vectors as (
    select
        run_id,
        dual_weight,
        list(value order by position) as inputs
    from {{ ref('stg_model_support_vectors') }}
    group by run_id, vector, dual_weight
),

_terms as (
    select
        _sums.* exclude (inputs),  -- noqa: RF02
        sum(
            _vectors.dual_weight * exp(-_models.gamma * pow(list_distance(_sums.inputs, _vectors.inputs), 2))
        ) as radial
    from _sums
    inner join _models on _sums.run_id = _models.run_id
    left join _vectors on _sums.run_id = _vectors.run_id
    group by all  -- noqa: AM06
)

select
    _models.panel,
    _models.classifier,
    _samples.sample_id,
    case when coalesce(refusals.problem, _terms.problem) is null then _models.intercept end
    + case _models.kind when 'radial' then _terms.radial when 'linear' then _terms.linear else _terms.arcsinh end
        as score,
    case
        when _models.is_log_odds and (_models.calls_when_shifted or not _terms.is_uncalibrated)
            then 1 / (1 + exp(-score))
    end as probability,
    case
        when _models.calls_when_shifted or not _terms.is_uncalibrated
            then score > _models.threshold or (_models.is_tie_a_case and score = _models.threshold)
    end as predicted_case,
    _terms.missing_markers,
    _terms.missing_covariates,
    _terms.implausible_markers,
    _models.run_id,
    _models.is_stale,
    coalesce(
        case when _models.intercept is null then 'a model of several classes is scored by predict' end,
        refusals.problem,
        _terms.problem
    ) as problem,
    _terms.is_uncalibrated
from _models
cross join _samples
inner join {{ ref('int_given_problems') }} as refusals on _models.run_id = refusals.run_id
left join _terms on _models.run_id = _terms.run_id and _samples.sample_id = _terms.sample_id
