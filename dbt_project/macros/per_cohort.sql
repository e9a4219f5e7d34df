{#
  A table of cohorts is keyed by `cohort_version`, which changes with the cohort's definition and with its
  dataset. A build adds the versions that the model lacks and drops those that are gone, in one transaction.
  A version waits until the models in `after` have it, so running models out of order stores nothing wrong.
#}
{% macro cohorts_to_build(after=[]) %}
    select *
    from {{ ref('stg_cohorts') }}
    where
        true
        {% for model in after %}
            and cohort_version in (select earlier.cohort_version from {{ model }} as earlier)
        {% endfor %}
        {% if is_incremental() %}
            and cohort_version not in (select built.cohort_version from {{ this }} as built)
        {% endif %}
{% endmacro %}

{% macro drop_outdated_cohorts() %}
    delete from {{ this }}
    where cohort_version not in (select cohort_version from {{ ref('stg_cohorts') }})
{% endmacro %}
