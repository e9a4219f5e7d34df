{# Any run of white space, non-breaking spaces too, becomes one plain space. #}
{% macro tidy_text(text) -%}
    trim(regexp_replace({{ text }}, '[\s\p{Z}]+', ' ', 'g'))
{%- endmacro %}

{% macro unless_unknown(text) -%}
    case
        when
            not regexp_full_match(
                lower({{ text }}),
                '[-?.:]*|#?n/?a|n\.a\.|nan|null|unk|unknown|missing|not (available|known|recorded|reported|collected)'
            )
            then {{ text }}
    end
{%- endmacro %}

{# Equality comes first, so that a value with brackets in it can be given as it is. #}
{% macro matches(value, pattern) -%}
    (lower({{ value }}) = lower({{ pattern }}) or lower({{ value }}) glob lower({{ pattern }}))
{%- endmacro %}

{% macro as_number(text) -%}
    try_cast(replace({{ text }}, ',', '.') as double)
{%- endmacro %}
