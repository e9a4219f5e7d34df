{# A written age as a struct of low, high, unit and months, each empty where the text has none. #}
{% macro age_parts(text) -%}
    {%- set number = '[0-9]+(?:[.,][0-9]+)?' -%}
    {%- set unit = '(years?|yrs?|y|months?|mos?|m|weeks?|wks?|w|days?|d)' -%}
    regexp_extract(
        lower({{ text }}),
        '^(?:aged?:? ?)?[<>=≤≥~ ]*(-?{{ number }})(?: ?(?:-|–|to) ?({{ number }}))?\+?[ -]?{{ unit }}?'
        || '(?:,? ?(\d+) ?(?:months?|mos?|m))?(?:[ -]?old|[./]?o| of age)?\.?\+?$',
        ['low', 'high', 'unit', 'months']
    )
{%- endmacro %}

{# A bound (>90, 90+) counts as its number, and a range (60-69) as its middle. The key may name the unit. #}
{% macro age_in_years(parts, key) -%}
    {%- set low = as_number(parts ~ "['low']") -%}
    {%- set high = as_number(parts ~ "['high']") -%}
    {%- set months = as_number(parts ~ "['months']") -%}
    {%- set key_unit -%}
        regexp_extract({{ key }}, '(?:^|[^a-z])(months?|weeks?|days?)(?:$|[^a-z])', 1)
    {%- endset -%}
    ({{ low }} + coalesce({{ high }}, {{ low }})) / 2
    / case left(coalesce(nullif({{ parts }}['unit'], ''), {{ key_unit }}), 1)
        when 'm' then 12
        when 'w' then 365.25 / 7
        when 'd' then 365.25
        else 1
    end
    + coalesce({{ months }} / 12, 0)
{%- endmacro %}

{% macro is_impossible_among_adults(years, median_years) -%}
    coalesce(
        {{ median_years }} between 18 and 125 and ({{ years }} < 1 and {{ median_years }} > 18 or {{ years }} > 125),
        false
    )
{%- endmacro %}
