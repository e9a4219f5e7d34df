{# The number that a filter compares. An age in words, such as `63 years` or `90+`, is taken in years. #}
{% macro as_quantity(text, key) -%}
    coalesce(
        nullif({{ as_number(text) }}, 'nan'),
        case
            when regexp_matches({{ key }}, '(^|[^a-z])age($|[^a-z])') then {{ age_in_years(age_parts(text), "''") }}
        end
    )
{%- endmacro %}

{# Whether a value meets a rule. A missing one differs from every pattern, and meets no other rule. #}
{% macro meets(value, key, comparison, pattern) -%}
    coalesce(
        case {{ comparison }}
            when '=' then {{ matches(value, pattern) }}
            when '!=' then not {{ matches(value, pattern) }}
            else
                case sign({{ as_quantity(value, key) }} - {{ as_number(pattern) }})
                    when -1 then {{ comparison }} in ('<', '<=')
                    when 0 then {{ comparison }} in ('<=', '>=')
                    when 1 then {{ comparison }} in ('>', '>=')
                end
        end,
        {{ comparison }} = '!='
    )
{%- endmacro %}
