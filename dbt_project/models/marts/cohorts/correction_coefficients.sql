select
    cohort,
    feature_id,
    unnest(['intercept'] || terms) as term,
    unnest([intercept] || slopes) as coefficient
from {{ ref('corrections') }}
where len(terms) > 0
