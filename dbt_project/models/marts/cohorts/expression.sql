with features as (
    select
        cohort_features.*,
        corrections.slopes
    from {{ ref('cohort_features') }} as cohort_features
    inner join {{ ref('corrections') }} as corrections
        on
            cohort_features.cohort_version = corrections.cohort_version
            and cohort_features.feature_position = corrections.feature_position
)

{{ corrected_values('features') }}
