with models as (
    select * from {{ ref('int_given_models') }}
),

samples as (
    select distinct sample_id from {{ ref('int_given_cells') }}
),

inputs as (
    select
        *,
        (coalesce(corrected, fill) - centre) * factor as z
    from {{ ref('int_given_markers') }}
),

distances as (
    select
        inputs.run_id,
        inputs.sample_id,
        vectors.dual_weight,
        sum(pow(inputs.z - vectors.value, 2)) as squared
    from inputs
    inner join {{ ref('stg_model_support_vectors') }} as vectors
        on inputs.run_id = vectors.run_id and inputs.position = vectors.position
    group by inputs.run_id, inputs.sample_id, vectors.vector, vectors.dual_weight
),

kernels as (
    select
        distances.run_id,
        distances.sample_id,
        sum(distances.dual_weight * exp(-models.gamma * distances.squared)) as radial
    from distances
    inner join models on distances.run_id = models.run_id
    group by distances.run_id, distances.sample_id
),

sums as (
    select
        run_id,
        sample_id,
        sum(weight * z) as linear,
        sum(weight * asinh(z) + band_weight * abs(asinh(z))) as arcsinh,
        case
            when count(value) = 0 then 'no marker has a value'
            when 2 * count(*) filter (where is_far) > count(value) then 'most markers are not on the model''s scale'
        end as problem,
        list(feature_id order by position) filter (where value is null) as missing_markers,
        list_sort(any_value(missing_covariates)) as missing_covariates,
        list(feature_id order by position) filter (where is_far) as implausible_markers
    from inputs
    group by run_id, sample_id
)

select
    models.panel,
    models.classifier,
    samples.sample_id,
    case when coalesce(refusals.problem, sums.problem) is null then models.intercept end
    + case models.kind when 'radial' then kernels.radial when 'linear' then sums.linear else sums.arcsinh end as score,
    case when models.is_log_odds then 1 / (1 + exp(-score)) end as probability,
    score > models.threshold or (models.is_tie_a_case and score = models.threshold) as predicted_case,
    sums.missing_markers,
    sums.missing_covariates,
    sums.implausible_markers,
    models.run_id,
    models.is_stale,
    coalesce(refusals.problem, sums.problem) as problem
from models
cross join samples
inner join {{ ref('int_given_problems') }} as refusals on models.run_id = refusals.run_id
left join sums on models.run_id = sums.run_id and samples.sample_id = sums.sample_id
left join kernels on models.run_id = kernels.run_id and samples.sample_id = kernels.sample_id
