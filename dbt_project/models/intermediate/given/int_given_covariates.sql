with cells as (
    select * from {{ ref('int_given_cells') }}
),

-- The struct's fields become columns.
wanted as (
    select
        run_id,
        unnest(covariates, recursive := true)  -- noqa: AL03
    from {{ ref('int_given_models') }}
),

given_keys as (
    select distinct
        key,
        trim(regexp_replace(key, '[^\pL\pN]+', ' ', 'g')) as words
    from cells
),

-- The key that training read comes first, then plain age or sex, then their other usual keys.
found as (
    select
        wanted.*,
        given_keys.key,
        case given_keys.key when wanted.training_key then 1 when wanted.covariate then 2 else 3 end as preference,
        count(*) over (partition by wanted.run_id, wanted.covariate, preference) > 1 as has_rival_keys
    from wanted
    inner join given_keys
        on wanted.training_key = given_keys.key or regexp_full_match(given_keys.words, wanted.usual_keys)
    qualify preference = min(preference) over (partition by wanted.run_id, wanted.covariate)
),

known as (
    select
        found.*,
        cells.sample_id,
        lower({{ unless_unknown('cells.written') }}) as written,
        {{ age_parts('cells.written') }} as parts
    from found
    inner join cells on found.key = cells.key
    qualify row_number() over (partition by found.run_id, found.covariate, cells.sample_id order by cells.written) = 1
),

with_ages as (
    select
        *,
        {{ age_in_years('parts', 'key') }} as years,
        median(years) over (partition by run_id, covariate) as median_years
    from known
)

select
    run_id,
    sample_id,
    covariate,
    case
        when role != 'age' then nullif({{ as_number('written') }}, 'nan'::double)
        when not {{ is_impossible_among_adults('years', 'median_years') }} then years
    end as number,
    case when role = 'sex' then {{ as_sex('written') }} else written end as level,
    number not between lowest and highest as is_far,
    has_rival_keys
from with_ages
