{# A result that is stale and older than its panel belongs to an earlier panel of that name. #}
{% macro is_of_earlier_panel(result, panel) -%}
    ({{ result }}.is_stale and {{ result }}.run_id < {{ panel }}.run_id)
{%- endmacro %}
