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

{% macro as_finite(text) -%}
    case when isfinite({{ as_number(text) }}) then {{ as_number(text) }} end
{%- endmacro %}

{#
  female, male, or null for a text that says neither or both. `among` partitions the rows into columns of one file.
  H is male beside F. Beside M it is male for people in Spanish and female for animals, so neither letter is read.
#}
{% macro as_sex(text, among) -%}
    {%- set says_female -%}
        regexp_matches(lower({{ text }}), '^[fw]\.?$|\b(females?|fem|wom[ae]n|girl|weiblich|femme|mujer)\b')
    {%- endset -%}
    {%- set says_male -%}
        regexp_matches(lower({{ text }}), '^[mh]\.?$|\b(males?|m[ae]n|boy|männlich|homme|hombre)\b')
    {%- endset -%}
    case
        when
            bool_or(lower({{ text }}) = 'h') over (partition by {{ among }})
            and bool_or(lower({{ text }}) = 'm') over (partition by {{ among }})
            and lower({{ text }}) in ('h', 'm')
            then null
        when {{ says_female }} and not {{ says_male }} then 'female'
        when {{ says_male }} and not {{ says_female }} then 'male'
    end
{%- endmacro %}
