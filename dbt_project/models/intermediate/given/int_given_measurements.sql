with cells as (
    select * from {{ ref('int_given_features') }}
),

forms as (
    select
        run_id,
        count(*) filter (where form = 'comma') as n_commas,
        count(*) filter (where form = 'point' and number % 1 != 0) as n_points,
        count(*) filter (where form = 'point' and number != 0) as n_plain,
        count(*) filter (where form = 'comma_or_group') as n_unsure_commas,
        count(*) filter (where form = 'point_or_group') as n_unsure_points
    from cells
    group by run_id
),

-- One decimal mark holds for the whole table. It is null where the cells contradict each other or show none.
marks as (
    select
        run_id,
        case
            when n_commas > 0 and (n_points > 0 or n_unsure_points > 10 * n_commas) then null
            when n_commas > 0 then ','
            when n_points > 0 or n_unsure_commas = 0 then '.'
            when n_unsure_points = 0 and n_plain > 0 and n_unsure_commas >= 5 then '.'
        end as decimal_mark
    from forms
)

select
    cells.run_id,
    cells.sample_id,
    cells.name,
    cells.position,
    case
        when cells.form = 'comma_or_group' and marks.decimal_mark = '.' then round(cells.number * 1000)
        when cells.form = 'point_or_group' and marks.decimal_mark = ',' then round(cells.number * 1000)
        else cells.number
    end as measured,
    case when cells.form = 'text' then cells.written end as stray_text,
    marks.decimal_mark
from cells
inner join marks on cells.run_id = marks.run_id
