with _cells as (
    select
        run_id,
        name as feature_id,
        struct_pack(sample_id, name, position, is_counter, written, form, measured) as cell,
        case when not is_counter then measured end as measured
    from {{ ref('int_given_features') }}
),

_kinds as (
    {{ value_kinds('_cells', 'run_id', carried='cell') }}
)

-- A whole assay of another kind than the training data's is put on the log scale by its own rule.
select
    models.run_id,
    nullif(models.prior, 0) as prior_reads,
    models.free_tilt,
    models.n_needed,
    case
        when
            _kinds.n_features >= models.other_kind_features and _kinds.kind != 'other'
            and {{ scale_of_kind('_kinds.kind') }} != {{ scale_of_kind('models.value_kind') }}
            then {{ scale_of_kind('_kinds.kind') }}
        else models.scale
    end as given_scale,
    given_scale != models.scale as is_converted,
    unnest(_kinds.carried, recursive := true)  -- noqa: AL03
from {{ ref('int_given_models') }} as models
inner join _kinds on models.run_id = _kinds.run_id
