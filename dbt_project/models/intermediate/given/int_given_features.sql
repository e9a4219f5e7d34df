with _models as (
    select * from {{ ref('int_given_models') }}
),

_cells as (
    select
        _models.run_id,
        _cells.* exclude (form),
        case
            when _cells.form != 'text' then _cells.form
            when regexp_full_match(_cells.cell, '(?i)' || _models.below_pattern) then 'below'
            when regexp_full_match(_cells.cell, '(?i)' || _models.gap_pattern) then 'gap'
            else 'text'
        end as form
    from {{ ref('int_given_cells') }} as _cells
    cross join _models
),

_names as (
    select
        run_id,
        name,
        count(*) filter (where form = 'text')
        > count(*) filter (where form not in ('text', 'gap', 'below')) as is_text,
        count(*) over (partition by run_id, lower(name)) as n_spellings
    from _cells
    group by run_id, name
),

-- A name in other letter case counts as a marker's id, unless that is ambiguous.
_matched as (
    select
        _names.*,
        markers.position
    from _names
    left join {{ ref('stg_model_markers') }} as markers
        on
            _names.run_id = markers.run_id
            and lower(_names.name) = lower(markers.feature_id)
            and (_names.name = markers.feature_id or _names.n_spellings = 1)
    qualify
        row_number() over (partition by _names.run_id, _names.name order by _names.name = markers.feature_id desc) = 1
),

-- Text and clinical facts are no part of the assay. A name is read with and without the breaks of camel case.
_features as (
    select
        _matched.*,
        regexp_full_match(_matched.name, _models.counter_pattern) as is_counter
    from _matched
    inner join _models on _matched.run_id = _models.run_id
    where
        _matched.position is not null
        or not (
            _matched.is_text
            or regexp_full_match(_matched.name, _models.fact_pattern)
            or regexp_full_match(regexp_replace(_matched.name, '([a-z])([A-Z])', '\1 \2', 'g'), _models.fact_pattern)
        )
)

select
    _cells.run_id,
    _cells.sample_id,
    _cells.name,
    _features.position,
    _features.is_counter,
    _cells.written,
    _cells.form,
    case
        when _cells.form = 'below' then '-inf'::double
        when _cells.form not in ('gap', 'text') and isfinite(_cells.number) then _cells.number
    end as number
from _cells
inner join _features on _cells.run_id = _features.run_id and _cells.name = _features.name
