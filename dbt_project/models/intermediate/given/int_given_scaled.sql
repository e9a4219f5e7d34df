with _measurements as (
    select
        *,
        greatest(
            sum(measured) filter (where isfinite(measured) and not is_counter) over (partition by run_id, sample_id), 0
        ) as library_size
    from {{ ref('int_given_readings') }}
),

_references as (
    select
        run_id,
        unnest(reference, recursive := true)  -- noqa: AL03
    from {{ ref('int_given_models') }}
),

-- Minus infinity stands for a value below detection and for the logarithm of zero or less, until the floor applies.
_scaled as (
    select
        _measurements.*,
        _references.level,
        greatest(_measurements.measured, 0) / (_measurements.library_size + 1) * 1e6 as per_million,
        case
            when _measurements.measured is null or _measurements.given_scale = 'none' then _measurements.measured
            when _measurements.given_scale = 'counts'
                then log2((greatest(_measurements.measured, 0) + 0.5) / (_measurements.library_size + 1) * 1e6)
            when _measurements.given_scale = 'floor-log2' then log2(greatest(_measurements.measured, 1))
            when _measurements.measured > 0 then log2(_measurements.measured)
            else '-inf'::double
        end as value
    from _measurements
    left join _references
        on
            _measurements.run_id = _references.run_id
            and lower(_measurements.name) = lower(_references.feature_id)
            and (_references.is_unique or _measurements.name = _references.feature_id)
),

_tilted as (
    select
        *,
        regr_slope(value, level) filter (where isfinite(value)) over (partition by run_id, sample_id) - 1 as excess,
        case
            when isfinite(excess) and abs(excess) > free_tilt then excess - sign(excess) * free_tilt else 0
        end as tilt
    from _scaled
),

-- A sample that shares too few features with the reference is taken to be loaded like the average.
_offsets as (
    select
        run_id,
        sample_id,
        coalesce(count(level) filter (where isfinite(value)) >= any_value(n_needed), false) as is_normalised,
        case
            when is_normalised then median(value - (1 + tilt) * level) filter (where isfinite(value)) else 0
        end as loading,
        case when is_normalised then any_value(tilt) else 0 end as sample_tilt,
        any_value(is_converted) as is_converted,
        max(prior_reads) filter (where given_scale = 'counts') as half_read,
        list(struct_pack(position, value, level, per_million)) filter (where position is not null) as markers
    from _tilted
    group by run_id, sample_id
),

_markers as (
    select
        * exclude (markers),
        unnest(markers, recursive := true)  -- noqa: AL03
    from _offsets
),

_normalised as (
    select
        *,
        case
            when value is null or half_read is null then value - sample_tilt * coalesce(level, 0) - loading
            else log2(per_million * pow(2, -loading) + half_read)
        end as normalised
    from _markers
)

-- Several values of one marker are averaged.
select
    run_id,
    sample_id,
    position,
    is_normalised,
    is_converted,
    coalesce(avg(normalised) filter (where isfinite(normalised)), min(normalised)) as value
from _normalised
group by run_id, sample_id, position, is_normalised, is_converted
