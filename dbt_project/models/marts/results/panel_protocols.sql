select
    panel,
    cohort,
    train_cohort,
    stratum,
    protocol,
    alignment,
    classifier,
    is_corrected,
    {% for metric in ['auc', 'accuracy', 'sensitivity', 'specificity', 'ppv', 'npv', 'fdr'] %}
        min(value) filter (where metric = '{{ metric }}') as {{ metric }},
    {% endfor %}
    min(value) filter (where metric = 'for') as false_omission_rate,
    min(ci_low) filter (where metric = 'auc') as auc_low,
    min(ci_high) filter (where metric = 'auc') as auc_high,
    min(ci_low) filter (where metric = 'accuracy') as accuracy_low,
    min(ci_high) filter (where metric = 'accuracy') as accuracy_high,
    is_optimistic,
    is_confounded,
    is_uncalibrated,
    is_stale,
    run_id,
    estimate_id,
    {% for metric in ['balanced_accuracy', 'c_index', 'hazard_ratio', 'r2', 'mae'] %}
        min(value) filter (where metric = '{{ metric }}') as {{ metric }},
    {% endfor %}
    min(value) filter (where metric = 'correlation') as correlation
from {{ ref('stg_metrics') }}
group by all
