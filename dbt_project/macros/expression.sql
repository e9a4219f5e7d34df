{% macro on_scale(measured, scale, floor, library_size) -%}
    case
        when {{ measured }} is null or isinf({{ measured }}) then null
        when {{ scale }} = 'log2' then log2(greatest({{ measured }}, {{ floor }}))
        when {{ scale }} = 'floor-log2' then log2(greatest({{ measured }}, 1))
        when {{ scale }} = 'counts'
            then log2((greatest({{ measured }}, 0) + 0.5) / (greatest({{ library_size }}, 0) + 1) * 1e6)
        else {{ measured }}
    end
{%- endmacro %}

{#
  One row per included sample for each row of `features`, a relation with the columns of `cohort_features`.
  Whatever narrows `features` acts before the values are unnested, which keeps a query on one gene quick.
#}
{% macro scaled_values(features, carried=[]) %}
    select
        cells.cohort,
        samples.sample_id,
        cells.feature_id,
        samples.is_case,
        {% for column in carried %}cells.{{ column }},{% endfor %}
        cells.cohort_version,
        cells.feature_position,
        cells.sample_position,
        {{ on_scale('cells.measured', 'scales.scale', 'cells.floor', 'samples.value_sum') }} as value
    from (
        select
            features.*,
            unnest(loaded.measured) as measured,
            generate_subscripts(loaded.measured, 1) as sample_position
        from {{ features }} as features
        inner join {{ source('raw', 'dataset_features') }} as loaded
            on features.dataset = loaded.dataset and features.feature_position = loaded.feature_position
    ) as cells
    inner join {{ ref('samples') }} as samples
        on cells.cohort_version = samples.cohort_version and cells.sample_position = samples.sample_position
    inner join {{ ref('cohort_scales') }} as scales
        on cells.cohort_version = scales.cohort_version
    where samples.exclusion_reason is null
{% endmacro %}

{% macro corrected_values(features, carried=[]) %}
    select
        scaled.cohort,
        scaled.sample_id,
        scaled.feature_id,
        {% for column in carried %}scaled.{{ column }},{% endfor %}
        scaled.is_case,
        scaled.value,
        scaled.value - coalesce(list_dot_product(scaled.slopes, designs.design_row), 0) as corrected_value
    from ({{ scaled_values(features, carried + ['slopes']) }}) as scaled
    left join {{ ref('int_correction_designs') }} as designs
        on scaled.cohort_version = designs.cohort_version and scaled.sample_position = designs.sample_position
{% endmacro %}
