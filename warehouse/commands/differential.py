"""Testing each feature of a cohort, and the loaded gene lists for the top genes."""

from collections.abc import Mapping

import numpy as np

from panelhouse import names
from panelhouse.analysis.arrays import Texts
from panelhouse.analysis.differential import Differential
from panelhouse.analysis.differential import differential as test_features
from panelhouse.analysis.enrichment import over_representation
from panelhouse.analysis.significance import FDR_LEVEL
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.commands.job import Job
from panelhouse.commands.training import linked
from panelhouse.options.markers import DifferentialOptions
from panelhouse.results.rankings import Ranking, read_differential
from panelhouse.results.runs import Run, gene_symbols
from panelhouse.results.step_rows import add_observation_steps
from panelhouse.store import Store

Genes = Mapping[str, tuple[str, ...]]

_LIST_GENES = """select origin, list(gene_symbol) from gene_resolutions
    where origin_kind = 'gene list' and gene_symbol is not null group by origin"""


def differential(store: Store, options: DifferentialOptions) -> Ranking:
    """Test each feature by limma's linear model of the class, the covariates and the batch.

    Each loaded gene list is tested for the top genes, in `gene_list_enrichments`.

    Returns
    -------
    Ranking
        The top ten features. The table `differential_statistics` has all.

    Examples
    --------
    >>> warehouse.differential("discovery").top.rows
    """
    job = Job(store, options)
    with job.reading() as connection:
        job.use(connection, "cohort", options.cohort)
        job.use(connection, "gene names", "hgnc")
        job.run.inputs |= {("gene list", name): each for name, each in names.versions(connection, "gene list").items()}
        earlier = job.read_or_reuse(connection)
        lists = {name: set(genes) for name, genes in connection.execute(_LIST_GENES).fetchall()}
    if earlier:
        return read_differential(store, options.cohort)

    stored, run = job.cohorts[options.cohort], job.run
    with job.computing():
        found = test_features(linked(job, stored), recipe=stored.recipe)
    run.notes.append(found.result)
    _add_statistics(run, found, stored.genes)
    _add_enrichment(run, found, stored.genes, lists)
    add_observation_steps(run, stored.included, stored.recipe)
    job.save()
    return read_differential(store, options.cohort)


def _add_statistics(run: Run, found: Differential, genes: Genes) -> None:
    result = found.result
    run.add(
        "differential_analyses",
        cohort=result.cohort,
        adjusted_for=list(result.adjusted_for),
        n_pairs=result.n_pairs,
        correlation=result.correlation,
        has_trend=result.has_trend,
        outcome=result.outcome,
    )
    columns = {name: values for name, values in vars(found).items() if name not in ("feature_ids", "result")}
    if result.outcome != OutcomeKind.TWO_CLASSES:
        del columns["n_cases"], columns["n_controls"]
    symbols = gene_symbols(found.feature_ids.tolist(), genes)
    run.add("differential_statistics", columns | {"feature_id": found.feature_ids, "gene_symbol": symbols})


def _add_enrichment(run: Run, found: Differential, genes: Genes, lists: Mapping[str, set[str]]) -> None:
    measured = _single_genes(found.feature_ids[~np.isnan(found.fdr)], genes)
    top = _single_genes(found.feature_ids[found.fdr < FDR_LEVEL], genes)
    if top and any(members & measured for members in lists.values()):
        table, note = over_representation(top, measured, lists)
        run.add("gene_list_enrichments", vars(table))
        run.notes.append(note)


def _single_genes(features: Texts, genes: Genes) -> set[str]:
    """A feature of several genes would count once for each, so it counts for none."""
    of_each = (genes.get(feature, ()) for feature in features.tolist())
    return {own[0] for own in of_each if len(own) == 1}
