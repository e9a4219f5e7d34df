"""Schema `ph_raw`: what was loaded and defined."""

from panelhouse.schema.declaration import (
    COHORT,
    DATASET,
    FEATURE,
    FLAG,
    GENE_LIST,
    INTEGER,
    MOMENT,
    NETWORK,
    NUMBER,
    NUMBERS,
    OUTCOME,
    PANEL,
    SAMPLE,
    TEXT,
    TEXTS,
    Earlier,
    table,
)

_CHECKSUM = (
    TEXT,
    "SHA-256 of the content, by which a repeated load is recognised and a changed input is noticed.",
)
_LOADED_AT = MOMENT, "When it was loaded, in UTC."
_NAME_KIND = TEXT, "What sort of identifier the name is said to be; 'any' where the file does not say."
_POOL = TEXT, "Name of the pool."

table(
    "ph_raw.sources",
    "One row per file or address that something was loaded from.",
    kind=(TEXT, "dataset, gene list, network or gene table."),
    name=(TEXT, "The name it was loaded under."),
    location=(TEXT, "Path or address."),
    checksum=(TEXT, "SHA-256 of the file's bytes."),
)
table(
    "ph_raw.datasets",
    "One row per loaded dataset.",
    dataset=DATASET,
    accession=(TEXT, "GEO accession, if any."),
    platform=(TEXT, "GEO platform, if any."),
    title=(TEXT, "The title that the file gives."),
    n_samples=(INTEGER, "Number of samples."),
    n_features=(INTEGER, "Number of features; 0 if the file has no values."),
    notes=(TEXTS, "What the loader decided or noticed."),
    checksum=_CHECKSUM,
    loaded_at=_LOADED_AT,
    format=(TEXT, "The format that a table was read as, such as olink or table."),
    quantity=(TEXT, "What its format says the values are: counts, intensity, concentration, proportion or logarithm."),
)
table(
    "ph_raw.dataset_samples",
    "One row per dataset and sample.",
    dataset=DATASET,
    sample_position=(INTEGER, "The sample's place in the file, from 1."),
    sample_id=SAMPLE,
    n_values=(INTEGER, "Features that have a value in this sample."),
    value_sum=(NUMBER, "Sum of the sample's values, without counter rows: its library size, if they are read counts."),
)
table(
    "ph_raw.dataset_features",
    "One row per dataset and feature, with its values. `measurements` has them one to a row.",
    dataset=DATASET,
    feature_position=(INTEGER, "The feature's place in the file, from 1."),
    feature_id=FEATURE,
    is_control=(FLAG, "Whether this is one of the array's control features."),
    measured=(NUMBERS, "The values by sample position; null for a gap, minus infinity below detection."),
)
table(
    "ph_raw.dataset_attributes",
    "One row per dataset, sample and attribute.",
    dataset=DATASET,
    sample_id=SAMPLE,
    key=(TEXT, "The attribute's name, in lower case."),
    value=(TEXT, "The attribute's value, as the file has it."),
)
table(
    "ph_raw.dataset_feature_attributes",
    "One row per dataset, feature and attribute that its format gives it.",
    dataset=DATASET,
    feature_id=FEATURE,
    key=(TEXT, "The attribute's name, such as lod for the limit of detection."),
    value=(TEXT, "The attribute's value, as the file has it."),
)
table(
    "ph_raw.feature_names",
    "One row per dataset, feature and gene identifier that its file gives it.",
    dataset=DATASET,
    feature_id=FEATURE,
    name=(TEXT, "The identifier, as the file has it."),
    kind=_NAME_KIND,
)
table(
    "ph_raw.resolved_names",
    "One row per gene identifier and gene that it resolves to; an unresolved one has a row without a gene.",
    name=(TEXT, "The identifier, as a file has it."),
    kind=_NAME_KIND,
    gene_symbol=(TEXT, "Current HGNC symbol; null if unresolved."),
    method=(TEXT, "How the name was resolved, or why it was not."),
    candidates=(TEXT, "The genes that an ambiguous name could mean."),
)
table(
    "ph_raw.gene_lists",
    "One row per loaded gene list.",
    gene_list=GENE_LIST,
    checksum=_CHECKSUM,
    loaded_at=_LOADED_AT,
)
table(
    "ph_raw.gene_list_names",
    "One row per gene list and name in it.",
    gene_list=GENE_LIST,
    name=(TEXT, "The gene's name, as the file has it."),
)
table(
    "ph_raw.networks",
    "One row per loaded network.",
    network=NETWORK,
    checksum=_CHECKSUM,
    loaded_at=_LOADED_AT,
)
table(
    "ph_raw.network_names",
    "One row per network and undirected edge.",
    network=NETWORK,
    name_a=(TEXT, "One gene's name, as the file has it."),
    name_b=(TEXT, "The other gene's name."),
    score=(NUMBER, "The edge's score, if the file has one."),
)
table(
    "ph_raw.gene_tables",
    "At most one row: the HGNC table that was loaded to take the place of the shipped one.",
    gene_table=(TEXT, "Always 'hgnc'."),
    checksum=_CHECKSUM,
    loaded_at=_LOADED_AT,
)
table(
    "ph_raw.pool_definitions",
    "One row per pool and gene list that feeds it.",
    pool=_POOL,
    gene_list=GENE_LIST,
    network=(TEXT, "Null where the list's own genes join the pool; else the network whose neighbours do."),
)
table(
    "ph_raw.cohort_definitions",
    "One row per cohort.",
    cohort=COHORT,
    dataset=DATASET,
    label_key=(TEXT, "The attribute that gives the class, the event or the number."),
    age_key=(TEXT, "The attribute that holds age, if any."),
    sex_key=(TEXT, "The attribute that holds sex, if any."),
    covariate_keys=(TEXTS, "Further attributes to correct for."),
    is_adjusted=(FLAG, "Whether values are corrected for age and sex."),
    reference=(TEXT, "Corrected to the average sample (mean), or to age 0 and female (zero)."),
    subject_key=(TEXT, "The attribute that names the person, if any."),
    same_subjects_as=(TEXTS, "Other datasets that hold the same people.", Earlier([])),
    batch_key=(TEXT, "The attribute that names the batch, if any."),
    stratum_key=(TEXT, "The attribute that names the stratum, such as a brain region, if any."),
    scale=(TEXT, "The scale asked for: auto, log2, floor-log2, counts or none."),
    scale_rule=(TEXT, "How auto finds the scale: by the values' shape, or by geo2r's rule.", Earlier("geo2r")),
    normalise=(TEXT, "The normalisation asked for: auto, none, median, quantile or size-factors.", Earlier("none")),
    impute=(TEXT, "What fills gaps: auto, median or low.", Earlier("median")),
    max_missing=(
        NUMBER,
        "The share of gaps that a candidate may have in its best class; null for a fifth of all samples.",
        Earlier(None),
    ),
    outcome=OUTCOME,
    time_key=(TEXT, "The attribute that holds the time of the event or of censoring, if any.", Earlier(None)),
    horizon=(NUMBER, "The time by which risks are given; null for the median time of the events.", Earlier(None)),
    checksum=(TEXT, "SHA-256 of the definition with its rules and overrides."),
)
table(
    "ph_raw.cohort_rules",
    "One row per cohort and pattern that its samples' attributes are matched against.",
    cohort=COHORT,
    purpose=(TEXT, "case, control, class, number, time, where or stratum."),
    key=(TEXT, "The attribute that is matched."),
    pattern=(TEXT, "A value, or a glob with * and ?; letter case is ignored."),
    stratum=(TEXT, "For a stratum or class rule, the name that matching values get."),
    comparison=(TEXT, "=, or for a where rule != or one of <, <=, > and >=, whose pattern is a number.", Earlier("=")),
)
table(
    "ph_raw.cohort_overrides",
    "One row per cohort, sample and attribute that the user corrected.",
    cohort=COHORT,
    sample_id=SAMPLE,
    key=(TEXT, "The attribute's name, in lower case."),
    value=(TEXT, "The value that takes the place of the dataset's."),
)
table(
    "ph_raw.gene_table_rows",
    "One row per approved gene of the loaded HGNC table. A cell's several values are joined by |.",
    symbol=(TEXT, "Approved symbol."),
    hgnc=(TEXT, "HGNC id."),
    name=(TEXT, "Approved name."),
    previous=(TEXT, "Previous symbols."),
    alias=(TEXT, "Alias symbols."),
    entrez=(TEXT, "Entrez gene id."),
    ensembl=(TEXT, "Ensembl gene id."),
    uniprot=(TEXT, "UniProt accessions."),
    refseq=(TEXT, "RefSeq accessions."),
    genbank=(TEXT, "GenBank accessions."),
)
table(
    "ph_raw.mart_builds",
    "At most one row: which dbt project made the marts. They are rebuilt when a release brings another.",
    project_checksum=(TEXT, "SHA-256 of the project's files."),
)
table(
    "ph_raw.panel_removals",
    "One row per removal of a panel. Its results stay in ph_history.",
    panel=PANEL,
    last_run_id=(INTEGER, "The bare tables leave out this panel's runs up to this one."),
)
