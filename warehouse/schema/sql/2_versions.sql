-- One row per thing that a run can depend on, with its current checksum.
-- `kind`: dataset, cohort, gene list, network, gene table, gene names, pool or panel.
-- `name`: Its name.
-- `checksum`: Changes whenever the thing, or anything that it is made from, changes.
create view ph_raw.input_versions as
with gene_names as (
    select coalesce(max(checksum), 'shipped') as checksum from ph_raw.gene_tables
)

select 'dataset' as kind, dataset as name, checksum from ph_raw.datasets
union all
select 'cohort', cohorts.cohort, sha256(cohorts.checksum || datasets.checksum)
from ph_raw.cohort_definitions as cohorts
inner join ph_raw.datasets as datasets on cohorts.dataset = datasets.dataset
union all
select 'gene list', gene_list, checksum from ph_raw.gene_lists
union all
select 'network', network, checksum from ph_raw.networks
union all
select 'gene table', gene_table, checksum from ph_raw.gene_tables
union all
select 'gene names', 'hgnc', checksum from gene_names
union all
select
    'pool',
    pools.pool,
    sha256(
        string_agg(lists.checksum || coalesce(networks.checksum, ''), ',' order by lists.checksum, networks.checksum)
        || min(gene_names.checksum)
    )
from ph_raw.pool_definitions as pools
inner join ph_raw.gene_lists as lists on pools.gene_list = lists.gene_list
left join ph_raw.networks as networks on pools.network = networks.network
cross join gene_names
group by pools.pool
union all
select 'panel', panels.panel, arg_max(panels.checksum, panels.run_id)
from ph_history.panels as panels
left join ph_raw.panel_removals as removals on panels.panel = removals.panel
group by panels.panel
having max(panels.run_id) > coalesce(max(removals.last_run_id), 0);

-- One row per execution of an analysis.
-- `is_stale`: Whether an input has changed or gone since the run.
create view runs as
select
    runs.*,
    runs.run_id in (
        select used.run_id
        from ph_history.run_inputs as used
        left join ph_raw.input_versions as present on used.kind = present.kind and used.name = present.name
        where used.checksum is distinct from present.checksum
    ) as is_stale
from ph_history.runs as runs;

-- One row per run and input that its results depend on.
create view run_inputs as
select * from ph_history.run_inputs;
