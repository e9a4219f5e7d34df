{# Normal quantiles of a two-sided p of 0.01 / k, for k markers from 1 to 10. #}
{% set critical = [2.576, 2.807, 2.935, 3.023, 3.090, 3.144, 3.189, 3.227, 3.261, 3.291] %}
{% set several = 16 %}

with _markers as (
    select
        *,
        case
            when count(value) over by_sample = 0 then 'no marker has a value'
            when bool_or(is_other_assay) over by_sample then null
            when 2 * count(*) filter (where is_far) over by_sample > count(value) over by_sample
                then 'most markers are not on the model''s scale'
        end as problem,
        problem is null as is_scored,
        sum(case when value is null then gap_pull else 0 end) over by_sample as added_by_gaps,
        max(position) over (partition by run_id) as n_markers
    from {{ ref('int_given_markers') }}
    window by_sample as (partition by run_id, sample_id)
),

-- Dim markers given as logarithms show only by lying below both classes, and fitting once the logarithm is undone.
_dim as (
    select run_id
    from _markers
    where is_scored and isfinite(corrected) and not takes_counts and not is_normalised
    group by run_id
    having
        count(*) >= {{ several }}
        and avg((corrected < least(training['case_mean'], training['control_mean']))::integer) >= 0.9
        and avg((pow(2, least(value, 1000)) - effect between training['minimum'] and training['maximum'])::integer)
        >= 0.75
),

-- What a sample's gaps add to the markers' weighted sum is tested as one more marker, on a copy of its first row.
_quantities as (
    select
        _markers.* exclude (training),  -- noqa: RF02
        copies.is_of_gaps,
        case when copies.is_of_gaps then _markers.added_by_gaps else _markers.corrected end as quantity,
        case when copies.is_of_gaps then _markers.gap_levels else _markers.training end as training,
        case when copies.is_of_gaps then 1 else _markers.n_markers end as n_tests
    from _markers
    cross join (values (false), (true)) as copies (is_of_gaps)
    where _markers.position = 1 or not copies.is_of_gaps
),

_moments as (
    select
        *,
        count(quantity) filter (where is_scored) over by_marker as n_new,
        avg(quantity) filter (where is_scored) over by_marker as new_mean,
        var_pop(quantity) filter (where is_scored) over by_marker as new_variance
    from _quantities
    window by_marker as (partition by run_id, position, is_of_gaps)
),

-- Welch's test of the new mean against the nearer class, where it lies beyond both.
_tested as (
    select
        *,
        greatest(
            new_mean - greatest(training['case_mean'], training['control_mean']),
            least(training['case_mean'], training['control_mean']) - new_mean,
            0
        ) as excess,
        pow(training['sd'], 2) / case
            when abs(new_mean - training['control_mean']) <= abs(new_mean - training['case_mean'])
                then training['n_controls']
            else training['n_cases']
        end as old_error,
        (n_new * new_variance + 2 * pow(training['sd'], 2)) / (n_new + 1) / n_new as new_error,
        pow(old_error + new_error, 2) / (
            pow(old_error, 2) / greatest(training['n_cases'] + training['n_controls'] - 2, 1)
            + pow(new_error, 2) / (n_new + 1)
        ) as freedom
    from _moments
),

-- SQL has no t distribution, so t becomes a normal deviate as in Wallace (1959).
_judged as (
    select
        *,
        (8 * freedom + 1) / (8 * freedom + 3)
        * sqrt(freedom * ln(1 + pow(excess, 2) / (old_error + new_error) / freedom)) as deviate,
        coalesce(
            excess >= 0.75 * training['sd'] and not isnan(deviate)
            and deviate >= list_extract({{ critical }}, least(n_tests, 10)),
            false
        ) as has_moved
    from _tested
)

select
    run_id,
    position,
    feature_id,
    fill,
    centre,
    factor,
    weight,
    band_weight,
    sample_id,
    value,
    corrected,
    is_far,
    problem,
    missing_covariates,
    has_moved
    or run_id in (select _dim.run_id from _dim)
    or (bool_or(is_scored and value is null) over by_model and bool_or(is_of_gaps and has_moved) over by_model)
        as has_moved
from _judged
window by_model as (partition by run_id)
qualify not is_of_gaps
