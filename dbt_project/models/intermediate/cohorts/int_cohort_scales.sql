with cohorts as (
    {{ cohorts_to_build(after=[ref('int_cohort_features')]) }}
),

markers as (
    select * from {{ ref('int_cohort_features') }}
    where exclusion_code is null and cohort_version in (select cohorts.cohort_version from cohorts)
),

shown as (
    {{ kinds_of_shapes('markers', 'cohort_version') }}
),

kinds as (
    select
        cohorts.cohort_version,
        coalesce({{ stated_kind('cohorts.quantity') }}, shown.kind) as kind
    from cohorts
    inner join shown on cohorts.cohort_version = shown.cohort_version
),

-- Cohorts that release 0.1.0 defined keep GEO2R's rule, with each quantile stated as a share.
shapes as (
    select
        cohort_version,
        sum(shape['n_over_100']) / sum(shape['n_values']) > 0.01
        or (
            max(shape['largest']) - min(shape['smallest']) > 50
            and sum(shape['n_negative'] + shape['n_zero']) / sum(shape['n_values']) < 0.25
        ) as is_linear,
        min(shape['smallest']) = 0 and max(shape['largest']) > 100 and sum(shape['n_fractions']) = 0
        and sum(shape['n_zero']) / sum(shape['n_values']) >= 0.005 as is_tally
    from markers
    where shape['n_values'] > 0
    group by cohort_version
),

totals as (
    select
        cohort_version,
        count(*) as n_features,
        sum(n_not_positive) / nullif(sum(n_values), 0) as share_not_positive,
        sum(n_below_one) / nullif(sum(n_values), 0) as share_below_one
    from markers
    group by cohort_version
),

decided as (
    select
        cohorts.cohort,
        cohorts.cohort_version,
        cohorts.requested_scale,
        cohorts.requested_normalise,
        kinds.kind as value_kind,
        totals.n_features,
        totals.share_not_positive,
        totals.share_below_one,
        case
            when cohorts.requested_scale != 'auto' then cohorts.requested_scale
            when cohorts.scale_rule != 'geo2r' then {{ scale_of_kind('kinds.kind') }}
            when shapes.is_tally and totals.n_features >= 200 then 'counts'
            when shapes.is_linear then 'log2'
            else 'none'
        end as scale
    from cohorts
    left join kinds on cohorts.cohort_version = kinds.cohort_version
    left join shapes on cohorts.cohort_version = shapes.cohort_version
    left join totals on cohorts.cohort_version = totals.cohort_version
)

select
    cohort,
    scale,
    requested_scale,
    case scale when 'log2' then share_not_positive when 'floor-log2' then share_below_one else 0 end as share_floored,
    cohort_version,
    value_kind,
    case
        when requested_normalise != 'auto' then requested_normalise
        when n_features < 100 then 'none'
        when scale = 'counts' then 'size-factors'
        when value_kind = 'proportions' then 'none'
        when scale != 'none' or value_kind = 'logarithms' then 'median'
        else 'none'
    end as normalise
from decided
