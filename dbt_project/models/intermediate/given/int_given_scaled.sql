with _models as (
    select * from {{ ref('int_given_models') }}
),

_measurements as (
    select
        *,
        greatest(
            sum(measured) filter (where isfinite(measured) and not is_counter) over (partition by run_id, sample_id), 0
        ) as library_size
    from {{ ref('int_given_features') }}
),

-- Minus infinity stands for a value below detection and for the logarithm of zero or less, until the floor applies.
_scaled as (
    select
        _measurements.run_id,
        _measurements.sample_id,
        _measurements.position,
        case
            when _measurements.measured is null or not _models.takes_logarithm then _measurements.measured
            when _models.takes_counts
                then log2((greatest(_measurements.measured, 0) + 0.5) / (_measurements.library_size + 1) * 1e6)
            when _models.floors_at_one then log2(greatest(_measurements.measured, 1))
            when _measurements.measured > 0 then log2(_measurements.measured)
            else '-inf'::double
        end as value
    from _measurements
    inner join _models on _measurements.run_id = _models.run_id
    where _measurements.position is not null
)

-- Several values of one marker are averaged.
select
    run_id,
    sample_id,
    position,
    coalesce(avg(value) filter (where isfinite(value)), min(value)) as value
from _scaled
group by run_id, sample_id, position
