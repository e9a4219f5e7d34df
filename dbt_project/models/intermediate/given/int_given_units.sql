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
        count(*) filter (where isfinite(value)) as n_values,
        median(value) filter (where isfinite(value)) as middle,
        median(corrected) as corrected_middle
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

_panels as (
    select
        run_id,
        avg(is_far::integer) > 0.5 as are_most_far,
        avg(has_risen::integer) > 0.5 as have_most_risen,
        avg(has_fallen::integer) > 0.5 as have_most_fallen,
        sum(n_values) >= {{ few }} and bool_and(takes_logarithm) as can_move
    from _judged
    group by run_id
)

-- One marker of one or two samples can be extreme by nature, so it gets twice the room.
select
    _judged.run_id,
    string_agg(_judged.feature_id, ', ' order by _judged.position) as markers
from _judged
inner join _panels on _judged.run_id = _panels.run_id
where
    (_judged.is_far and (_panels.are_most_far or _judged.n_values >= {{ few }} or _judged.is_very_far))
    or (_panels.can_move and _panels.have_most_risen and _judged.has_risen)
    or (_panels.can_move and _panels.have_most_fallen and _judged.has_fallen)
group by _judged.run_id
