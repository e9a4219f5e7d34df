select
    panel,
    test_set,
    count(*) as n_classifiers,
    {% for errors in ['errors', 'case_errors', 'control_errors'] %}
        avg({{ errors }}) as mean_{{ errors }},
        stddev_samp({{ errors }}) as sd_{{ errors }},
    {% endfor %}
    1 - sum(errors) / sum(n_cases + n_controls) as agreement,
    1 - sum(case_errors) / nullif(sum(n_cases), 0) as case_agreement,
    1 - sum(control_errors) / nullif(sum(n_controls), 0) as control_agreement,
    bool_or(is_optimistic) as is_optimistic,
    bool_or(is_stale) as is_stale
from {{ ref('classifier_errors') }}
-- The methods' own classifiers are not among the paper's 24.
where classifier not in ('SVM', 'auto', 'lasso', 'elastic-net')
group by panel, test_set
