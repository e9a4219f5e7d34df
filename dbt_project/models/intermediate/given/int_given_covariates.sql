with _cells as (
    select * from {{ ref('int_given_cells') }}
),

-- The struct's fields become columns.
_wanted as (
    select
        run_id,
        unnest(covariates, recursive := true)  -- noqa: AL03
    from {{ ref('int_given_models') }}
),

_given_keys as (
    select distinct
        key,
        trim(regexp_replace(key, '[^\pL\pN]+', ' ', 'g')) as words
    from _cells
),

-- The key that training read comes first, then plain age or sex, then their other usual keys.
_found as (
    select
        _wanted.*,
        _given_keys.key,
        case _given_keys.key when _wanted.training_key then 1 when _wanted.covariate then 2 else 3 end as preference,
        count(*) over (partition by _wanted.run_id, _wanted.covariate, preference) > 1 as has_rival_keys
    from _wanted
    inner join _given_keys
        on _wanted.training_key = _given_keys.key or regexp_full_match(_given_keys.words, _wanted.usual_keys)
    qualify preference = min(preference) over (partition by _wanted.run_id, _wanted.covariate)
),

_known as (
    select
        _found.*,
        _cells.sample_id,
        lower({{ unless_unknown('_cells.written') }}) as written,
        {{ age_parts('_cells.written') }} as parts
    from _found
    inner join _cells on _found.key = _cells.key
    qualify
        row_number() over (
            partition by _found.run_id, _found.covariate, _cells.sample_id order by _cells.written
        ) = 1
),

_with_ages as (
    select
        *,
        {{ age_in_years('parts', 'key') }} as years,
        median(years) over (partition by run_id, covariate) as median_years
    from _known
)

select
    run_id,
    sample_id,
    covariate,
    case
        when role != 'age' then nullif({{ as_number('written') }}, 'nan'::double)
        when not {{ is_impossible_among_adults('years', 'median_years') }} then years
    end as number,
    case when role = 'sex' then {{ as_sex('written', among='run_id, covariate') }} else written end as level,
    number not between lowest and highest as is_far,
    has_rival_keys
from _with_ages
