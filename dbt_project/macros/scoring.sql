{#
  The locked models' scores, in SQL that DuckDB 1.2 runs too.
  `readings` has run_id, cohort, sample_id, position, measured, scale and library_size: one row or more for each
  marker of each sample to score. `facts` has cohort, sample_id, covariate, number and level.
#}
{% macro scores(readings, facts) %}
    with scaled as (
        select
            *,
            case
                when isinf(measured) or (scale = 'log2' and measured <= 0) then '-inf'::double
                else {{ on_scale('measured', 'scale', 0, 'library_size') }}
            end as value
        from {{ readings }}
    ),

    cells as (
        select
            run_id,
            cohort,
            sample_id,
            position,
            coalesce(avg(value) filter (where isfinite(value)), min(value)) as value
        from scaled
        group by run_id, cohort, sample_id, position
    ),

    terms as (
        select
            cells.run_id,
            cells.cohort,
            cells.sample_id,
            cells.position,
            slopes.covariate,
            case
                when slopes.level is null and isfinite(facts.number) then facts.number
                when list_contains(slopes.levels, facts.level) then (facts.level = slopes.level)::double
            end as known,
            slopes.slope * (coalesce(known, slopes.mean) - slopes.centre) as effect
        from cells
        inner join {{ source('results', 'model_slopes') }} as slopes
            on cells.run_id = slopes.run_id and cells.position = slopes.position
        left join {{ facts }} as facts
            on cells.cohort = facts.cohort and cells.sample_id = facts.sample_id and slopes.covariate = facts.covariate
    ),

    effects as (
        select
            run_id,
            cohort,
            sample_id,
            position,
            sum(effect) as effect,
            list(distinct covariate) filter (where known is null and covariate is not null) as lacking
        from terms
        group by run_id, cohort, sample_id, position
    ),

    inputs as (
        select
            cells.*,
            markers.feature_id,
            markers.weight,
            markers.band_weight,
            effects.lacking,
            count(cells.value) over (partition by cells.run_id, cells.cohort, cells.position) = 0 as is_absent,
            isfinite(cells.value) and cells.value not between markers.lowest and markers.highest
            and (cells.value != 0 or models.scale != 'none') as is_far,
            (
                coalesce(
                    case when isinf(cells.value) then markers.floor else cells.value end - coalesce(effects.effect, 0),
                    markers.fill
                )
                - markers.centre
            ) * markers.factor as z
        from cells
        inner join {{ source('results', 'models') }} as models on cells.run_id = models.run_id
        inner join {{ source('results', 'model_markers') }} as markers
            on cells.run_id = markers.run_id and cells.position = markers.position
        left join effects
            on
                cells.run_id = effects.run_id and cells.position = effects.position
                and cells.cohort = effects.cohort and cells.sample_id = effects.sample_id
    ),

    distances as (
        select
            inputs.run_id,
            inputs.cohort,
            inputs.sample_id,
            vectors.dual_weight,
            sum(pow(inputs.z - vectors.value, 2)) as squared
        from inputs
        inner join {{ source('results', 'model_support_vectors') }} as vectors
            on inputs.run_id = vectors.run_id and inputs.position = vectors.position
        group by inputs.run_id, inputs.cohort, inputs.sample_id, vectors.vector, vectors.dual_weight
    ),

    kernels as (
        select
            distances.run_id,
            distances.cohort,
            distances.sample_id,
            sum(distances.dual_weight * exp(-models.gamma * distances.squared)) as radial
        from distances
        inner join {{ source('results', 'models') }} as models on distances.run_id = models.run_id
        group by distances.run_id, distances.cohort, distances.sample_id
    ),

    sums as (
        select
            run_id,
            cohort,
            sample_id,
            sum(weight * z) as linear,
            sum(weight * asinh(z) + band_weight * abs(asinh(z))) as arcsinh,
            not bool_or(is_absent) and 2 * count(*) filter (where is_far) <= count(value) and count(value) > 0
                as is_scored,
            list(feature_id order by position) filter (where value is null) as missing_markers,
            list_sort(any_value(lacking)) as missing_covariates,
            list(feature_id order by position) filter (where is_far) as implausible_markers
        from inputs
        group by run_id, cohort, sample_id
    )

    select
        models.panel,
        models.classifier,
        sums.cohort,
        sums.sample_id,
        case when sums.is_scored then models.intercept end
        + case models.kind when 'radial' then kernels.radial when 'linear' then sums.linear else sums.arcsinh end
            as score,
        case when models.is_log_odds then 1 / (1 + exp(-score)) end as probability,
        score > models.threshold or (models.is_tie_a_case and score = models.threshold) as predicted_case,
        sums.missing_markers,
        sums.missing_covariates,
        sums.implausible_markers,
        models.run_id,
        models.is_stale
    from sums
    inner join {{ source('results', 'models') }} as models on sums.run_id = models.run_id
    left join kernels
        on sums.run_id = kernels.run_id and sums.cohort = kernels.cohort and sums.sample_id = kernels.sample_id
{% endmacro %}

{# The same for any table of sample_id, name and value, as in: from score_samples('panel', 'my_table') #}
{% macro create_score_samples() %}
    create or replace macro {{ this.include(database=false, identifier=false) }}.score_samples(panel_name, table_name)
    as table
    with given_cells as (
        select
            '' as cohort,
            sample_id,
            name::varchar as covariate,
            try_cast(value as double) as number,
            lower(value::varchar) as level
        from query_table(table_name)
    ),

    given_readings as (
        select
            markers.run_id,
            totals.cohort,
            totals.sample_id,
            markers.position,
            case when isfinite(given_cells.number) then given_cells.number end as measured,
            models.scale,
            totals.library_size
        from {{ source('results', 'model_markers') }} as markers
        inner join {{ source('results', 'models') }} as models on markers.run_id = models.run_id
        inner join (
            select
                models.run_id,
                given_cells.cohort,
                given_cells.sample_id,
                sum(given_cells.number) filter (
                    where isfinite(given_cells.number) and not exists (
                        select 1 from {{ source('results', 'model_slopes') }} as slopes
                        where slopes.run_id = models.run_id and slopes.covariate = given_cells.covariate
                    )
                ) as library_size
            from given_cells
            inner join {{ source('results', 'models') }} as models on models.panel = panel_name
            group by models.run_id, given_cells.cohort, given_cells.sample_id
        ) as totals on markers.run_id = totals.run_id
        left join given_cells on totals.sample_id = given_cells.sample_id and markers.feature_id = given_cells.covariate
    )

    select * exclude (cohort) from ({{ scores('given_readings', 'given_cells') }})
{% endmacro %}
