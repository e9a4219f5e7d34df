with cohorts as (
    {{ cohorts_to_build(after=[ref('int_cohort_attributes')]) }}
),

facts as (
    select * from {{ ref('int_sample_facts') }}
),

by_sample as (
    select
        cohort,
        sample_id,
        list(struct_pack(covariate, number, level, problem, is_corrected_for) order by covariate, is_corrected_for)
            as covariates,
        string_agg(coalesce(problem, covariate || ' is missing'), '; ' order by covariate)
        filter (where is_corrected_for and number is null and level is null) as problems
    from {{ ref('int_sample_covariates') }}
    group by cohort, sample_id
)

select
    cohorts.cohort,
    facts.sample_id,
    facts.label,
    case when facts.is_labelled and facts.outcome_value is null and facts.classes is null then facts.matches_case end
        as is_case,
    case when facts.is_labelled then facts.time end as time,  -- noqa: RF04
    case when facts.is_labelled then facts.outcome_value end as outcome_value,
    case when facts.is_labelled then facts.classes[1] end as class_name,
    facts.age,
    facts.sex,
    facts.subject,
    facts.batch,
    facts.stratum,
    case
        when facts.failed_filter is not null then 'filtered_out'
        when (facts.matches_case and facts.matches_control) or len(facts.classes) > 1 then 'both_classes'
        when facts.label is null and not facts.is_labelled then 'no_label'
        when not facts.is_labelled then 'other_label'
        when cohorts.time_key is not null and coalesce(facts.time, -1) < 0 then 'no_time'
        when loaded.n_values = 0 then 'no_values'
        when by_sample.problems is not null then 'missing_covariate'
    end as exclusion_code,
    facts.failed_filter,
    by_sample.problems as covariate_problems,
    loaded.sample_position,
    loaded.value_sum,
    cohorts.outcome,
    by_sample.covariates,
    cohorts.cohort_version
from cohorts
inner join facts on cohorts.cohort = facts.cohort
inner join {{ ref('stg_dataset_samples') }} as loaded
    on cohorts.dataset = loaded.dataset and facts.sample_id = loaded.sample_id
left join by_sample on facts.cohort = by_sample.cohort and facts.sample_id = by_sample.sample_id
order by cohorts.cohort, loaded.sample_position
