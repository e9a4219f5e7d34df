with cohorts as (
    {{ cohorts_to_build() }}
)

select
    fitted.cohort,
    fitted.feature_id,
    fitted.terms,
    fitted.intercept,
    fitted.slopes,
    fitted.feature_position,
    fitted.cohort_version
from {{ ref('int_fitted_features') }} as fitted
where fitted.part = 0 and fitted.cohort_version in (select cohorts.cohort_version from cohorts)
order by fitted.cohort, fitted.feature_position
