select
    members.panel,
    members.feature_id,
    avg(expression.corrected_value) filter (where expression.is_case) as case_mean,
    avg(expression.corrected_value) filter (where not expression.is_case) as control_mean
from {{ source('results', 'panel_members') }} as members
inner join {{ ref('expression') }} as expression
    on members.cohort = expression.cohort and members.feature_id = expression.feature_id
group by members.panel, members.feature_id
