{% set whole_assay = 100 %}
{% set whole_library = 5000 %}
{% set largest_logarithm = 40 %}
{% set bright = 1000 %}

with _assays as (
    select
        run_id,
        count(distinct name) as n_given,
        bool_or(is_converted) as is_converted,
        min(measured) as smallest,
        max(measured) as greatest_given,
        min('''' || written || ''' is text among the numbers of ' || name) filter (where form = 'text') as stray_text,
        -- One decimal mark holds for the whole table. 1,234 is read only where other cells show decimal commas.
        case
            when bool_or(form = 'comma') then bool_or(form = 'point_or_group' or (form = 'point' and measured % 1 != 0))
            else bool_or(form = 'comma_or_group')
        end as has_unclear_mark
    from {{ ref('int_given_readings') }}
    group by run_id
),

_covariates as (
    select
        run_id,
        min(covariate) filter (where has_rival_keys) as ambiguous,
        min(covariate || ' is ' || number || ' for ' || sample_id) filter (where is_far) as far
    from {{ ref('int_given_covariates') }}
    group by run_id
),

-- A dim marker is much like its own logarithm, but a whole assay is not.
_checked as (
    select
        models.*,
        _assays.* exclude (run_id),  -- noqa: RF02
        models.takes_counts and not _assays.is_converted as needs_counts,
        least(_assays.n_given, models.n_features) >= {{ whole_assay }} and case
            when models.takes_counts or _assays.is_converted then false
            when models.takes_logarithm
                then _assays.greatest_given < {{ largest_logarithm }} and models.largest > log2({{ bright }})
            else models.largest < {{ largest_logarithm }} and _assays.greatest_given > {{ bright }}
        end as has_other_assay_scale,
        models.run_id in (select misfits.run_id from {{ ref('int_given_logarithms') }} as misfits) as has_misfit
    from {{ ref('int_given_models') }} as models
    left join _assays on models.run_id = _assays.run_id
)

select
    _checked.run_id,
    case
        when not _checked.has_limits then 'the model is newer than the marts: run panelhouse build'
        when not _checked.has_known_steps then 'the model has a step that only Python can run: use predict'
        when _checked.stray_text is not null then _checked.stray_text
        when _checked.has_unclear_mark
            then 'a comma or point may be decimal or group thousands: write plain numbers'
        when units.absent_markers is not null then 'no sample has a value for ' || units.absent_markers
        when _checked.needs_counts and _checked.n_given < least(_checked.n_features / 2, {{ whole_library }})
            then 'counts are divided by each sample''s total: give the counts of all genes'
        when _checked.needs_counts and (_checked.smallest < 0 or _checked.greatest_given < {{ largest_logarithm }})
            then 'the values are not read counts, which the model expects'
        when _covariates.ambiguous is not null then 'several names could be the ' || _covariates.ambiguous
        when _covariates.far is not null then _covariates.far || ': give it in the unit of the training data'
        when (_checked.has_other_assay_scale or _checked.has_misfit) and _checked.takes_logarithm
            then 'the values look like logarithms, but the model expects them on a linear scale'
        when _checked.has_other_assay_scale or _checked.has_misfit
            then 'the values are on a linear scale, but the model was trained on logarithms'
        when units.markers is not null then 'not in the units of the training data: ' || units.markers
    end as problem
from _checked
left join _covariates on _checked.run_id = _covariates.run_id
left join {{ ref('int_given_units') }} as units on _checked.run_id = units.run_id
