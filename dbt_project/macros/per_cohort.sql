{#
  Every incremental model is keyed by `cohort_version`, which changes with the cohort's definition and with its
  dataset. A build adds the versions that the model lacks and drops those that are gone, in one transaction.
#}
{% macro cohorts_to_build() %}
    select *
    from {{ ref('stg_cohorts') }}
    {% if is_incremental() %}
        where cohort_version not in (select built.cohort_version from {{ this }} as built)
    {% endif %}
{% endmacro %}

{% macro drop_outdated_cohorts() %}
    delete from {{ this }}
    where cohort_version not in (select cohort_version from {{ ref('stg_cohorts') }})
{% endmacro %}
