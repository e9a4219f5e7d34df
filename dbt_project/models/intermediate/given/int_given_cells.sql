{% set exponent = '(e[+-]?\\d+)?' %}
{% set separator = "[''\\x{2019}\\pZ]" %}

with _written as (
    select
        sample_id,
        {{ tidy_text('name::varchar') }} as name,
        nullif({{ tidy_text('value::varchar') }}, '') as written
    from query_table(table_name)
),

_cleaned as (
    select
        *,
        lower(replace(written, '−', '-')) as cell
    from _written
)

-- In 1.234 and 1,234 the mark may be decimal or may group thousands, which the other cells decide.
select
    sample_id,
    name,
    rtrim(lower(name), ': ') as key,
    written,
    case
        when cell is null then 'gap'
        when regexp_full_match(cell, '[+-]?[1-9]\d{0,2}\.\d{3}') then 'point_or_group'
        when regexp_full_match(cell, '[+-]?(\d+\.?\d*|\.\d+){{ exponent }}') then 'point'
        when regexp_full_match(cell, '[+-]?[1-9]\d{0,2},\d{3}') then 'comma_or_group'
        when regexp_full_match(cell, '[+-]?\d*,\d+{{ exponent }}') then 'comma'
        when regexp_full_match(cell, '[+-]?\d{1,3}((,|{{ separator }})\d{3})+(\.\d+)?') then 'point'
        when regexp_full_match(cell, '[+-]?\d{1,3}((\.|{{ separator }})\d{3})+(,\d+)?') then 'comma'
        else 'text'
    end as form,
    regexp_replace(cell, '{{ separator }}', '', 'g') as digits,
    case form
        when 'point' then try_cast(replace(digits, ',', '') as double)
        when 'comma' then {{ as_number("replace(digits, '.', '')") }}
        else {{ as_number('digits') }}
    end as number,
    cell
from _cleaned
