with _cells as (
    select
        models.run_id,
        cells.sample_id,
        cells.name,
        cells.written,
        cells.number,
        case
            when cells.form != 'text' then cells.form
            when regexp_full_match(cells.cell, '(?i)' || models.below_pattern) then 'below'
            when regexp_full_match(cells.cell, '(?i)' || models.gap_pattern) then 'gap'
            else 'text'
        end as form,
        models.counter_pattern,
        models.fact_pattern
    from {{ ref('int_given_cells') }} as cells
    cross join {{ ref('int_given_models') }} as models
),

_names as (
    select
        run_id,
        name,
        list(struct_pack(sample_id, written, form, number)) as cells,
        count(*) filter (where form = 'text')
        > count(*) filter (where form not in ('text', 'gap', 'below')) as is_text,
        regexp_full_match(name, any_value(counter_pattern)) as is_counter,
        -- A name is read with and without the breaks of camel case.
        regexp_full_match(name, any_value(fact_pattern))
        or regexp_full_match(regexp_replace(name, '([a-z])([A-Z])', '\1 \2', 'g'), any_value(fact_pattern)) as is_fact,
        count(*) over (partition by run_id, lower(name)) as n_spellings
    from _cells
    group by run_id, name
),

-- A name in other letter case counts as a marker's id, unless that is ambiguous.
_matched as (
    select
        _names.*,
        arg_max(markers.position, (_names.name = markers.feature_id)::integer) as position
    from _names
    left join {{ ref('stg_model_markers') }} as markers
        on
            _names.run_id = markers.run_id
            and lower(_names.name) = lower(markers.feature_id)
            and (_names.name = markers.feature_id or _names.n_spellings = 1)
    group by all  -- noqa: AM06
),

-- Text and clinical facts are no part of the assay.
_assay as (
    select
        run_id,
        name,
        position,
        is_counter,
        unnest(cells) as cell
    from _matched
    where position is not null or not (is_text or is_fact)
)

select
    run_id,
    cell['sample_id'] as sample_id,
    name,
    position,
    is_counter,
    cell['written'] as written,
    cell['form'] as form,
    case
        when cell['form'] = 'below' then '-inf'::double
        when cell['form'] not in ('gap', 'text') and isfinite(cell['number']) then cell['number']
    end as measured
from _assay
