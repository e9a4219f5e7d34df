with models as (
    select * from {{ ref('int_given_models') }}
),

cells as (
    select
        models.run_id,
        cells.* exclude (form),
        case
            when cells.form = 'text' and regexp_full_match(cells.cell, models.gap_pattern) then 'gap'
            else cells.form
        end as form
    from {{ ref('int_given_cells') }} as cells
    cross join models
),

names as (
    select
        run_id,
        name,
        count(*) filter (where form = 'text') > count(*) filter (where form not in ('text', 'gap')) as is_text,
        count(*) over (partition by run_id, lower(name)) as n_spellings
    from cells
    group by run_id, name
),

-- A name in other letter case counts as a marker's id, unless that is ambiguous.
matched as (
    select
        names.*,
        markers.position
    from names
    left join {{ ref('stg_model_markers') }} as markers
        on
            names.run_id = markers.run_id
            and lower(names.name) = lower(markers.feature_id)
            and (names.name = markers.feature_id or names.n_spellings = 1)
    qualify
        row_number() over (partition by names.run_id, names.name order by names.name = markers.feature_id desc) = 1
),

-- Text and clinical facts are no part of the assay. A name is read with and without the breaks of camel case.
features as (
    select matched.*
    from matched
    inner join models on matched.run_id = models.run_id
    where
        matched.position is not null
        or not (
            matched.is_text
            or regexp_full_match(matched.name, models.fact_pattern)
            or regexp_full_match(regexp_replace(matched.name, '([a-z])([A-Z])', '\1 \2', 'g'), models.fact_pattern)
        )
)

select
    cells.run_id,
    cells.sample_id,
    cells.name,
    features.position,
    cells.written,
    cells.form,
    case when cells.form not in ('gap', 'text') and isfinite(cells.number) then cells.number end as number
from cells
inner join features on cells.run_id = features.run_id and cells.name = features.name
