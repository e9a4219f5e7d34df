{% set readings = {'misfit': 'corrected', 'other_misfit': 'otherwise'} %}

-- Each value as it would be with the logarithm left out or put in.
with _markers as (
    select
        *,
        case
            when value is null then null
            when takes_logarithm then pow(2, value)
            when value > 0 then log2(value)
            else floor
        end - effect as otherwise
    from {{ ref('int_given_markers') }}
    where not takes_counts and not is_normalised
),

-- Squared distance from the nearer class's mean, in standard deviations.
_misfits as (
    select
        {% for misfit, reading in readings.items() %}
            pow(
                least(
                    abs({{ reading }} - training['case_mean']) / training['sd'],
                    abs({{ reading }} - training['control_mean']) / training['sd'],
                    1e100
                ),
                2
            ) as {{ misfit }},
        {% endfor %}
        run_id
    from _markers
    where value is not null and training['sd'] > 0
)

select run_id
from _misfits
group by run_id
having median(misfit) > greatest(4, 4 * median(other_misfit)) and sum(misfit - other_misfit) > 12
