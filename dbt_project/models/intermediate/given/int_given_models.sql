-- panel_name is a parameter of score_samples.
with _models as (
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

select
    _models.*,
    _models.scale != 'none' as takes_logarithm,
    _models.scale = 'counts' as takes_counts,
    limits.n_features,
    limits.largest,
    limits.calls_when_shifted,
    limits.value_kind,
    limits.other_kind_features,
    limits.reference,
    limits.n_needed,
    limits.prior,
    limits.free_tilt,
    limits.training_levels,
    limits.gap_pulls,
    limits.gap_levels,
    limits.covariates,
    limits.gap_pattern,
    limits.below_pattern,
    limits.counter_pattern,
    limits.fact_pattern,
    limits.run_id is not null as has_limits,
    limits.n_features is not null as has_known_steps
from _models
left join {{ ref('int_model_limits') }} as limits on _models.run_id = limits.run_id
