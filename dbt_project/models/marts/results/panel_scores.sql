{% set protocols = ['search', 'nested', 'loocv', 'holdout', 'transfer', 'transfer_aligned'] %}

with panels as (
    select * from {{ source('results', 'panels') }}
),

-- Each protocol's main estimate: the panel's own classifier, on the whole cohort, corrected if it can be.
main as (
    select
        metrics.*,
        metrics.protocol in ('search', 'nested') as is_of_selection
    from {{ source('results', 'metrics') }} as metrics
    inner join panels on metrics.panel = panels.panel and metrics.classifier = panels.classifier
    where
        metrics.stratum is null and metrics.metric in ('auc', 'accuracy')
        and not {{ is_of_earlier_panel('metrics', 'panels') }}
    qualify
        rank() over (
            partition by metrics.panel, metrics.cohort, metrics.protocol
            order by metrics.run_id desc, metrics.is_corrected desc
        ) = 1
),

targets as (
    select distinct
        panel,
        cohort,
        metric
    from main
)

select
    targets.panel,
    targets.cohort,
    targets.metric,
    {% for protocol in protocols %}
        arg_max(main.value, main.run_id) filter (where main.protocol = '{{ protocol }}') as {{ protocol }},
    {% endfor %}
    bool_or(main.is_optimistic) filter (where main.protocol in ('loocv', 'holdout')) as is_refit_optimistic,
    bool_or(main.is_optimistic) filter (where main.protocol like 'transfer%') as is_transfer_optimistic,
    bool_or(main.is_uncalibrated) filter (where main.protocol = 'transfer') as is_transfer_uncalibrated,
    bool_or(main.is_confounded) as is_confounded,
    bool_or(main.is_stale) as is_stale
from targets
inner join main
    on
        targets.panel = main.panel
        and targets.metric = main.metric
        and (targets.cohort = main.cohort or main.is_of_selection)
group by targets.panel, targets.cohort, targets.metric
