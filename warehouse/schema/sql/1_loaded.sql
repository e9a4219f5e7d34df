-- One row per dataset, sample and feature, as the file has it.
-- `value`: The measured value; null for a gap, also one below detection.
create view measurements as
select
    features.dataset,
    unnest(ids.sample_ids) as sample_id,
    features.feature_id,
    unnest([nullif(cell, '-inf') for cell in features.measured]) as value
from ph_raw.dataset_features as features
inner join (
    select
        dataset,
        list(sample_id order by sample_position) as sample_ids
    from ph_raw.dataset_samples
    group by dataset
) as ids on features.dataset = ids.dataset;

-- One row per dataset, sample and attribute, as the file has it.
create view sample_attributes as
select * from ph_raw.dataset_attributes;

-- One row per dataset, feature and attribute that its format gives it, such as its limit of detection.
create view feature_attributes as
select * from ph_raw.dataset_feature_attributes;

-- One row per dataset, feature and gene that it measures.
-- `gene_symbol`: Current HGNC symbol.
create view feature_genes as
select distinct
    features.dataset,
    features.feature_id,
    resolved.gene_symbol
from ph_raw.feature_names as features
inner join ph_raw.resolved_names as resolved on features.name = resolved.name and features.kind = resolved.kind
where resolved.gene_symbol is not null;

-- One row per dataset, gene list or network and gene identifier in it.
-- `origin_kind`: dataset, gene list or network.
-- `origin`: The name of that dataset, list or network.
create view ph_raw.gene_name_uses as
select 'dataset' as origin_kind, dataset as origin, name, kind from ph_raw.feature_names
union
select 'gene list', gene_list, name, 'any' from ph_raw.gene_list_names
union
select 'network', network, unnest([name_a, name_b]), 'any' from ph_raw.network_names;

-- One row per gene identifier in a dataset, gene list or network and gene that it resolves to, with how.
create view gene_resolutions as
select
    used.origin_kind,
    used.origin,
    resolved.*
from ph_raw.gene_name_uses as used
inner join ph_raw.resolved_names as resolved on used.name = resolved.name and used.kind = resolved.kind;

-- One row per loaded dataset.
create view datasets as
select * from ph_raw.datasets;
