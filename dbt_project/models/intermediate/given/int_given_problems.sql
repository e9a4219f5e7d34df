{% set whole_assay = 100 %}
{% set whole_library = 5000 %}
{% set largest_logarithm = 40 %}
{% set bright = 1000 %}

with assays as (
    select
        run_id,
        count(distinct name) as n_features,
        min(measured) as smallest,
        max(measured) as largest,
        min('''' || stray_text || ''' is text among the numbers of ' || name) as stray_text,
        count(decimal_mark) = 0 as has_unclear_mark
    from {{ ref('int_given_measurements') }}
    group by run_id
),

valueless as (
    select
        run_id,
        feature_id
    from {{ ref('int_given_markers') }}
    group by run_id, feature_id
    having count(value) = 0
),

absent as (
    select
        run_id,
        string_agg(feature_id, ', ' order by feature_id) as markers
    from valueless
    group by run_id
),

covariates as (
    select
        run_id,
        min(covariate) filter (where has_rival_keys) as ambiguous,
        min(covariate || ' is ' || number || ' for ' || sample_id) filter (where is_far) as far
    from {{ ref('int_given_covariates') }}
    group by run_id
),

-- A dim marker is much like its own logarithm, but a whole assay is not.
checked as (
    select
        models.*,
        least(assays.n_features, models.n_features) >= {{ whole_assay }} and case
            when models.takes_counts then false
            when models.takes_logarithm
                then assays.largest < {{ largest_logarithm }} and models.largest > log2({{ bright }})
            else models.largest < {{ largest_logarithm }} and assays.largest > {{ bright }}
        end as has_other_assay_scale,
        models.run_id in (select misfits.run_id from {{ ref('int_given_logarithms') }} as misfits) as has_misfit
    from {{ ref('int_given_models') }} as models
    left join assays on models.run_id = assays.run_id
)

select
    checked.run_id,
    case
        when not checked.has_limits then 'the model has a step that only Python can run: use predict'
        when assays.stray_text is not null then assays.stray_text
        when assays.has_unclear_mark then 'it is unclear whether commas are decimal: write decimal points'
        when absent.markers is not null then 'no sample has a value for ' || absent.markers
        when checked.takes_counts and assays.n_features < least(checked.n_features / 2, {{ whole_library }})
            then 'counts are divided by each sample''s total: give the counts of all genes'
        when checked.takes_counts and (assays.smallest < 0 or assays.largest < {{ largest_logarithm }})
            then 'the values are not read counts, which the model expects'
        when covariates.ambiguous is not null then 'several names could be the ' || covariates.ambiguous
        when covariates.far is not null then covariates.far || ': give it in the unit of the training data'
        when (checked.has_other_assay_scale or checked.has_misfit) and checked.takes_logarithm
            then 'the values look like logarithms, but the model expects them on a linear scale'
        when checked.has_other_assay_scale or checked.has_misfit
            then 'the values are on a linear scale, but the model was trained on logarithms'
        when units.markers is not null then 'not in the units of the training data: ' || units.markers
    end as problem
from checked
left join assays on checked.run_id = assays.run_id
left join absent on checked.run_id = absent.run_id
left join covariates on checked.run_id = covariates.run_id
left join {{ ref('int_given_units') }} as units on checked.run_id = units.run_id
