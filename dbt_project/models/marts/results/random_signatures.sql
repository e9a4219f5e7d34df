select
    tests.panel,
    tests.cohort,
    tests.classifier,
    tests.size,
    tests.other as pool,
    draws.draw as signature,
    any_value(draws.feature_ids) as feature_ids,
    list(draws.value order by draws.repeat) as errors_by_seed,
    avg(draws.value) as errors,
    1 - avg(draws.value) / tests.n_samples as accuracy,
    tests.observed as panel_errors,
    tests.is_optimistic,
    tests.is_stale
from {{ ref('stg_significance_tests') }} as tests
inner join {{ ref('stg_random_draws') }} as draws
    on tests.run_id = draws.run_id and tests.test_id = draws.test_id
where tests.test = 'random_signatures'
group by
    tests.panel, tests.cohort, tests.classifier, tests.size, tests.other, draws.draw, tests.n_samples, tests.observed,
    tests.is_optimistic, tests.is_stale
