{% set log_fold = 3 %}
{% set few = 3 %}

with _medians as (
    select
        run_id,
        position,
        feature_id,
        takes_logarithm,
        lowest,
        highest,
        any_value(training) as levels,
        count(value) = 0 as is_absent,
        count(*) filter (where isfinite(value) and not is_other_assay) as n_values,
        median(value) filter (where isfinite(value) and not is_other_assay) as middle,
        median(corrected) filter (where not is_other_assay) as corrected_middle
    from {{ ref('int_given_markers') }}
    group by run_id, position, feature_id, takes_logarithm, lowest, highest
),

_judged as (
    select
        *,
        n_values > 0 and middle not between lowest and highest and (middle != 0 or takes_logarithm) as is_far,
        greatest(middle - highest, lowest - middle) > least({{ log_fold }}, (highest - lowest) / 2) as is_very_far,
        n_values > 0
        and corrected_middle > greatest(
            levels['case_mean'] + {{ log_fold }}, levels['control_mean'] + {{ log_fold }}, levels['maximum']
        ) as has_risen,
        n_values > 0
        and corrected_middle < least(
            levels['case_mean'] - {{ log_fold }}, levels['control_mean'] - {{ log_fold }}, levels['minimum']
        ) as has_fallen
    from _medians
),

_compared as (
    select
        *,
        avg(is_far::integer) over model > 0.5 as are_most_far,
        avg(has_risen::integer) over model > 0.5 as have_most_risen,
        avg(has_fallen::integer) over model > 0.5 as have_most_fallen,
        takes_logarithm and sum(n_values) over model >= {{ few }} as can_move
    from _judged
    window model as (partition by run_id)
)

-- One marker of one or two samples can be extreme by nature, so it gets twice the room.
select
    run_id,
    string_agg(feature_id, ', ' order by feature_id) filter (where is_absent) as absent_markers,
    string_agg(feature_id, ', ' order by position) filter (
        where (is_far and (are_most_far or n_values >= {{ few }} or is_very_far))
        or (can_move and have_most_risen and has_risen)
        or (can_move and have_most_fallen and has_fallen)
    ) as markers
from _compared
group by run_id
