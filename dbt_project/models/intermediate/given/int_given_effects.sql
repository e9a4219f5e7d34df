with _models as (
    select * from {{ ref('int_given_models') }}
),

_samples as (
    select distinct sample_id from {{ ref('int_given_cells') }}
),

-- A covariate that is unknown takes its training mean.
_terms as (
    select
        slopes.run_id,
        _samples.sample_id,
        slopes.position,
        slopes.covariate,
        case
            when slopes.level is null and isfinite(facts.number) then facts.number
            when list_contains(slopes.levels, facts.level) then (facts.level = slopes.level)::double
        end as known,
        slopes.slope * (coalesce(known, slopes.mean) - slopes.centre) as effect
    from {{ ref('stg_model_slopes') }} as slopes
    inner join _models on slopes.run_id = _models.run_id
    cross join _samples
    left join {{ ref('int_given_covariates') }} as facts
        on slopes.run_id = facts.run_id and _samples.sample_id = facts.sample_id and slopes.covariate = facts.covariate
)

select
    run_id,
    sample_id,
    position,
    sum(effect) as effect,
    list(distinct covariate) filter (where known is null and covariate is not null) as missing_covariates
from _terms
group by run_id, sample_id, position
