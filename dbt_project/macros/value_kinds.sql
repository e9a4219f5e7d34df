{# The cells with `measured` null unless it is finite, and with its `size`, as `shape_of_feature` takes them. #}
{% macro finite_cells(cells) -%}
    (
        select
            * replace (case when isfinite(measured) then measured end as measured),
            case when isfinite(measured) then least(abs(measured), 1e50) end as size
        from {{ cells }}
    )
{%- endmacro %}

{# Over millions of cells this is quicker than an aggregate with a filter. #}
{% macro count_where(condition) -%}
    count(case when {{ condition }} then 1 end)
{%- endmacro %}

{# An aggregate over one feature's cells. #}
{% macro shape_of_feature() -%}
    struct_pack(
        n_values := count(measured),
        total := sum(measured),
        level := sum(measured) / count(measured),
        smallest := min(measured),
        largest := max(measured),
        least_positive := min(case when measured > 0 then measured end),
        variation := stddev_pop(size) / nullif(avg(size), 0),
        skew := case when min(measured) < max(measured) then skewness(size) end,
        n_negative := {{ count_where('measured < 0') }},
        n_zero := {{ count_where('measured = 0') }},
        n_fractions := {{ count_where('measured != floor(measured)') }},
        n_small := {{ count_where('measured > 0 and measured < 10') }},
        n_small_whole := {{ count_where('measured > 0 and measured < 10 and measured = floor(measured)') }},
        n_over_100 := {{ count_where('measured > 100') }}
    )
{%- endmacro %}

{#
  What kind of values a file holds: counts, proportions, linear, logarithms or other. `cells` has the columns `key`,
  `feature_id` and `measured`. A column that is `carried` comes out as a list, which spares a second reading of `cells`.
#}
{% macro value_kinds(cells, key, carried=none) %}
    {%- set features -%}
        (
            select
                {{ key }},
                feature_id,
                {% if carried %} list({{ carried }}) as carried, {% endif %}
                {{ shape_of_feature() }} as shape
            from {{ finite_cells(cells) }}
            group by {{ key }}, feature_id
        )
    {%- endset -%}
    {{ kinds_of_shapes(features, key, carried) }}
{% endmacro %}

{# The same from each feature's `shape`. docs/preprocessing.md gives the reason for each test. #}
{% macro kinds_of_shapes(features, key, carried=none) %}
    with _per_feature as (
        select
            {{ key }},
            feature_id,
            {% if carried %} carried, {% endif %}
            unnest(shape)
        from {{ features }}
    ),

    -- Dim features of a logged assay pile up at zero and look linear, so its brightest tenth is judged.
    _ranked as (
        select
            *,
            count(level) over (partition by {{ key }}) < 100
            or percent_rank() over (partition by {{ key }}, level is null order by level) >= 0.9 as is_telling
        from _per_feature
    ),

    _shapes as (
        select
            {{ key }},
            {% if carried %} flatten(list(carried)) as carried, {% endif %}
            count(level) as n_features,
            count(level) >= 100 as is_whole_assay,
            min(smallest) as lowest,
            max(largest) as highest,
            min(least_positive) as lowest_positive,
            sum(total) / max(n_values) as sample_total,
            sum(n_negative) / sum(n_values) as share_negative,
            sum(n_zero) / sum(n_values) >= 0.005 as has_zeros,
            sum(n_fractions) = 0 as is_whole,
            sum(n_small) >= 0.01 * sum(n_values) and sum(n_small_whole) >= 0.3 * sum(n_small) as has_small_tallies,
            avg((largest > 50)::integer) as share_large,
            avg(regexp_full_match(feature_id, 'ENS[A-Z]*[GT]\d+.*|[A-Z]{2}[A-Z0-9-]{0,8}')::integer)
            filter (where n_values > 0) as share_genes,
            coalesce(
                median(variation) filter (where is_telling) > 0.2 and median(skew) filter (where is_telling) > 0.25,
                false
            ) as is_skewed
        from _ranked
        group by {{ key }}
    ),

    _judged as (
        select
            *,
            share_large > case when is_whole_assay then 0.02 else 0.5 end as is_large,
            share_negative >= case when is_whole_assay then 0.4 else 0.2 end as is_signed,
            is_whole and highest <= 10 as is_graded,
            lowest >= 0 and n_features >= 5 and sample_total between 0.3 and 1.05 as are_fractions,
            lowest >= 0 and is_skewed and is_whole_assay and sample_total between 50 and 101 as are_percentages,
            n_features >= 200 and lowest >= 0 and highest > 100 and case
                when has_zeros then has_small_tallies or (is_whole and lowest_positive <= 2)
                else is_whole and lowest_positive <= 50 and share_genes > 0.5
            end as are_counts
        from _shapes
    )

    select
        {{ key }},
        {% if carried %} carried, {% endif %}
        n_features,
        case
            when are_counts then 'counts'
            when is_graded or n_features = 0 then 'other'
            when are_fractions or are_percentages then 'proportions'
            when is_large and is_signed then 'other'
            when is_large then 'linear'
            when is_skewed and lowest >= 0 then 'linear'
            when lowest >= 0 and highest <= 1 then 'other'
            else 'logarithms'
        end as kind
    from _judged
{% endmacro %}

{% macro scale_of_kind(kind) -%}
    case {{ kind }} when 'counts' then 'counts' when 'proportions' then 'log2' when 'linear' then 'log2' else 'none' end
{%- endmacro %}

{# The kind that a dataset's format states, which goes before the shape of its values. Null if it states none. #}
{% macro stated_kind(quantity) -%}
    case {{ quantity }}
        when 'counts' then 'counts'
        when 'proportion' then 'proportions'
        when 'intensity' then 'linear'
        when 'concentration' then 'linear'
        when 'logarithm' then 'logarithms'
    end
{%- endmacro %}
