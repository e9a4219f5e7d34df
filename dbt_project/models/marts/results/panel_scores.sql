{% set protocols = ['search', 'nested', 'loocv', 'holdout', 'transfer', 'transfer_aligned'] %}

with panels as (
    select * from {{ ref('stg_panels') }}
),

-- Each protocol's main estimate: the latest of the panel's own classifier, corrected if it can be.
main as (
    select metrics.*
    from {{ ref('stg_metrics') }} as metrics
    inner join panels on metrics.panel = panels.panel and metrics.classifier = panels.classifier
    where
        metrics.metric in ('auc', 'accuracy', 'balanced_accuracy', 'c_index', 'r2')
        and not {{ is_of_earlier_panel('metrics', 'panels') }}
    qualify
        rank() over (
            partition by metrics.panel, metrics.cohort, metrics.protocol, metrics.stratum is null
            order by metrics.run_id desc, metrics.is_corrected desc
        ) = 1
),

whole_cohorts as (
    select * from main
    where stratum is null
),

targets as (
    select distinct
        panel,
        cohort,
        metric
    from whole_cohorts
),

-- The scores of the selection stand beside those in each cohort.
by_protocol as (
    select
        targets.panel,
        targets.cohort,
        targets.metric,
        {% for protocol in protocols + ['kfold', 'next_cohort'] %}
            arg_max(scores.value, scores.run_id) filter (where scores.protocol = '{{ protocol }}') as {{ protocol }},
        {% endfor %}
        bool_or(scores.is_optimistic) filter (
            where scores.protocol in ('loocv', 'holdout', 'kfold')
        ) as is_refit_optimistic,
        bool_or(scores.is_optimistic) filter (where scores.protocol like 'transfer%') as is_transfer_optimistic,
        bool_or(scores.is_uncalibrated) filter (where scores.protocol = 'transfer') as is_transfer_uncalibrated,
        bool_or(scores.is_confounded) as is_confounded,
        bool_or(scores.is_stale) as is_stale
    from targets
    inner join whole_cohorts as scores
        on
            targets.panel = scores.panel
            and targets.metric = scores.metric
            and (targets.cohort = scores.cohort or scores.protocol in ('search', 'nested'))
    group by targets.panel, targets.cohort, targets.metric
),

-- A transfer to a stratum is the selection, run again without that stratum or pooled cohort.
left_out as (
    select
        panel,
        metric,
        avg(value) as left_out,
        map(list(stratum order by stratum), list(value order by stratum)) as left_out_strata,
        bool_or(is_uncalibrated) as is_left_out_uncalibrated,
        bool_or(is_confounded) as is_left_out_confounded
    from main
    where protocol = 'transfer' and stratum is not null
    group by panel, metric
)

select
    by_protocol.panel,
    by_protocol.cohort,
    by_protocol.metric,
    {% for protocol in protocols %}
        by_protocol.{{ protocol }},
    {% endfor %}
    by_protocol.is_refit_optimistic,
    by_protocol.is_transfer_optimistic,
    by_protocol.is_transfer_uncalibrated,
    by_protocol.is_confounded,
    by_protocol.is_stale,
    by_protocol.kfold,
    left_out.left_out,
    left_out.left_out_strata,
    left_out.is_left_out_uncalibrated,
    left_out.is_left_out_confounded,
    by_protocol.next_cohort
from by_protocol
left join left_out on by_protocol.panel = left_out.panel and by_protocol.metric = left_out.metric
