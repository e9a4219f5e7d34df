with _cells as materialized (
    select
        *,
        name as feature_id
    from {{ ref('int_given_features') }}
),

_assay as (
    select * from _cells
    where not is_counter
),

_kinds as (
    {{ value_kinds('_assay', 'run_id') }}
),

-- A whole assay of another kind than the training data's is put on the log scale by its own rule.
_scales as (
    select
        models.run_id,
        models.prior,
        models.free_tilt,
        models.n_needed,
        coalesce(
            _kinds.n_features >= models.other_kind_features and _kinds.kind != 'other'
            and {{ scale_of_kind('_kinds.kind') }} != {{ scale_of_kind('models.value_kind') }},
            false
        ) as is_other_kind,
        if(is_other_kind, {{ scale_of_kind('_kinds.kind') }}, models.scale) as given_scale,
        given_scale != models.scale as is_converted
    from {{ ref('int_given_models') }} as models
    left join _kinds on models.run_id = _kinds.run_id
)

select
    _cells.* exclude (feature_id),
    _scales.* exclude (run_id)
from _cells
inner join _scales on _cells.run_id = _scales.run_id
