{% set log_fold = 3 %}
{% set few = 3 %}

with medians as (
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

judged as (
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
    from medians
),

panels as (
    select
        run_id,
        avg(is_far::integer) > 0.5 as are_most_far,
        avg(has_risen::integer) > 0.5 as have_most_risen,
        avg(has_fallen::integer) > 0.5 as have_most_fallen,
        sum(n_values) >= {{ few }} and bool_and(takes_logarithm) as can_move
    from judged
    group by run_id
)

-- One marker of one or two samples can be extreme by nature, so it gets twice the room.
select
    judged.run_id,
    string_agg(judged.feature_id, ', ' order by judged.position) as markers
from judged
inner join panels on judged.run_id = panels.run_id
where
    (judged.is_far and (panels.are_most_far or judged.n_values >= {{ few }} or judged.is_very_far))
    or (panels.can_move and panels.have_most_risen and judged.has_risen)
    or (panels.can_move and panels.have_most_fallen and judged.has_fallen)
group by judged.run_id
