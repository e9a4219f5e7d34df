with _cells as (
    select * from {{ ref('int_given_features') }}
),

_forms as (
    select
        run_id,
        count(*) filter (where form = 'comma') as n_commas,
        count(*) filter (where form = 'comma_or_group') as n_unsure_commas,
        count(*) filter (where form = 'point_or_group' or (form = 'point' and number % 1 != 0)) as n_points
    from _cells
    group by run_id
)

-- One decimal mark holds for the whole table. 1,234 is read only where other cells show that commas are decimal.
select
    _cells.run_id,
    _cells.sample_id,
    _cells.name,
    _cells.position,
    _cells.is_counter,
    _cells.number as measured,
    case when _cells.form = 'text' then _cells.written end as stray_text,
    case when _forms.n_commas > 0 then _forms.n_points > 0 else _forms.n_unsure_commas > 0 end as has_unclear_mark
from _cells
inner join _forms on _cells.run_id = _forms.run_id
