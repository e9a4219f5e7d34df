{# The value without the part that the sample's covariates explain. The lists are empty if there are none. #}
{% macro corrected(value, slopes, design) -%}
    {{ value }} - coalesce(list_dot_product({{ slopes }}, {{ design }}), 0)
{%- endmacro %}
