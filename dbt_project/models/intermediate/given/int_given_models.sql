-- panel_name is a parameter of score_samples.
with models as (
    select
        run_id,
        panel,
        classifier,
        scale,
        kind,
        intercept,
        gamma,
        threshold,
        is_tie_a_case,
        is_log_odds,
        is_stale
    from {{ ref('stg_models') }}
    where panel = panel_name
)

-- A model without limits has a step that SQL does not know.
select
    models.*,
    models.scale != 'none' as takes_logarithm,
    models.scale = 'counts' as takes_counts,
    models.scale = 'floor-log2' as floors_at_one,
    limits.n_features,
    limits.largest,
    limits.training_levels,
    limits.covariates,
    limits.gap_pattern,
    limits.fact_pattern,
    limits.run_id is not null as has_limits
from models
left join {{ ref('int_model_limits') }} as limits on models.run_id = limits.run_id
