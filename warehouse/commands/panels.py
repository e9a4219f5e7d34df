"""Panels that are entered from a paper, or derived from another."""

from contextlib import suppress

from panelhouse import names
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.models.classifiers import classifier_name
from panelhouse.analysis.models.model import fit_model, for_classifier
from panelhouse.analysis.steps import STEPS
from panelhouse.analysis.vocabulary import OwnClassifier, Provenance
from panelhouse.commands.job import Job
from panelhouse.commands.panel_rows import Choosers, PanelDefinition, find_features, read_definition
from panelhouse.commands.trial import training_of
from panelhouse.errors import WarehouseError, listed, unknown
from panelhouse.inputs.gene_names import resolve_typed
from panelhouse.marts.arrays import read_genes
from panelhouse.notes import CliquesTie, WithoutGenes
from panelhouse.options.panels import PanelAddOptions, PanelCoreOptions, PanelDropOptions
from panelhouse.results.equation_rows import add_equation
from panelhouse.results.objects import Panel
from panelhouse.results.reading import panel as read_back
from panelhouse.results.step_rows import add_steps
from panelhouse.store import Connection, Store

_MOST_TERMS = 200


def panel_add(store: Store, options: PanelAddOptions) -> Panel:
    """Enter a panel by feature ids or gene names.

    Its scores in the cohorts of `selected_on` are marked as optimistic.

    Returns
    -------
    Panel
        The new panel, which has no estimate yet.

    Examples
    --------
    >>> warehouse.panel_add("published", ["APOE", "CLU"], cohort="discovery", selected_on="discovery")
    """
    job = Job(store, options)
    names.check_new("panel", options.panel)
    if not isinstance(options.classifier, str):
        raise WarehouseError("A panel stores its classifier by name. Give an estimator to validate instead.")
    classifier = classifier_name(options.classifier)
    threshold = None if options.threshold is None else str(Cut.parse(options.threshold))
    if not options.features:
        raise WarehouseError(f"The panel '{options.panel}' needs at least one feature or gene.")
    with job.reading() as connection:
        job.use(connection, "cohort", options.cohort, *options.selected_on)
        if job.read_or_reuse(connection):
            return read_back(store, options.panel)
        members = find_features(connection, job.cohorts[options.cohort], options.features, job.run.notes)
    choosers = [
        Choosers(stored.name, stored.dataset, sorted(stored.everyone.sample_ids[stored.is_labelled].tolist()))
        for stored in map(job.cohorts.__getitem__, sorted(options.selected_on))
    ]
    definition = PanelDefinition(
        options.panel,
        options.cohort,
        Provenance.GIVEN,
        members,
        classifier=classifier,
        added_steps=STEPS.added,
        threshold=threshold,
        choosers=choosers,
    )
    return _save(job, definition)


def panel_core(store: Store, options: PanelCoreOptions) -> Panel:
    """Derive the literature core: the members whose genes form a maximum clique in `network`.

    Returns
    -------
    Panel
        The new panel.

    Examples
    --------
    >>> warehouse.panel_core("plasma3", network="string", name="core").genes
    """
    from panelhouse.analysis.cliques import maximum_cliques  # networkx

    job = Job(store, options)
    with job.reading() as connection:
        parent, genes = _parent(job, connection, options.panel, options.name)
        job.use(connection, "network", options.network)
        job.use(connection, "gene names", "hgnc")
        if job.read_or_reuse(connection):
            return read_back(store, options.name)
        own = sorted({gene for feature in parent.features for gene in genes.get(feature, ())})
        edges = connection.execute(
            "select gene_a, gene_b from network_edges where network = $1 and gene_a in $2 and gene_b in $2",
            [options.network, own],
        ).fetchall()
    core = maximum_cliques(own, edges)
    if not core.cliques:
        raise WarehouseError(
            f"The network '{options.network}' has no edge among the genes of '{options.panel}' "
            f"({listed(own) or 'none is known'}), so there is no core. Try a denser network."
        )
    run = job.run
    if unmapped := [feature for feature in parent.features if feature not in genes]:
        run.notes.append(WithoutGenes(tuple(unmapped)))
    if len(core.cliques) > 1:
        run.notes.append(CliquesTie(len(core.cliques), len(core.cliques[0])))
    for number, clique in enumerate(core.cliques, 1):
        run.add("core_cliques", {"gene_symbol": clique}, clique=number)
    firsts, seconds = zip(*core.edges, strict=True)
    run.add("core_edges", {"gene_a": firsts, "gene_b": seconds}, network=options.network)
    members = [feature for feature in parent.features if set(genes.get(feature, ())) & set(core.cliques[0])]
    return _save(job, parent.derived(options.name, Provenance.CORE, members))


def panel_drop(store: Store, options: PanelDropOptions) -> Panel:
    """Derive a panel without some members, named by feature id or gene.

    Returns
    -------
    Panel
        The new panel.

    Examples
    --------
    >>> warehouse.panel_drop("plasma3", "TNF", name="plasma2").features
    """
    job = Job(store, options)
    with job.reading() as connection:
        parent, genes = _parent(job, connection, options.panel, options.name)
        if job.read_or_reuse(connection):
            return read_back(store, options.name)
        dropped: set[str] = set()
        for given in options.features:
            named = [feature for feature in parent.features if feature.casefold() == given.casefold()]
            meant = set() if named else set(resolve_typed(connection, given))
            named += [feature for feature in parent.features if meant.intersection(genes.get(feature, ()))]
            if not named:
                known = [
                    *parent.features,
                    *(gene for each in parent.features for gene in genes.get(each, ())),
                ]
                raise unknown(f"member of '{options.panel}':", given, known)
            dropped.update(named)
    members = [feature for feature in parent.features if feature not in dropped]
    if not (members and dropped):
        raise WarehouseError(f"Drop at least one member of '{options.panel}', and keep at least one.")
    return _save(job, parent.derived(options.name, Provenance.DROP, members))


def _save(job: Job, definition: PanelDefinition) -> Panel:
    definition.add_to(job.run, job.cohorts[definition.cohort].genes)
    # A cohort may measure the markers and yet be unfit to train on. Whatever needs the model will say why.
    with suppress(AnalysisError, WarehouseError), job.computing():
        _add_model(job, definition)
    job.save()
    return read_back(job.store, definition.panel)


def _add_model(job: Job, definition: PanelDefinition) -> None:
    """The steps and the equation of the model that `export` would lock."""
    training = training_of(job, definition)
    classifier = definition.classifier
    train, recipe = training.cohort, training.recipe
    if classifier != OwnClassifier.SVM and len(definition.features) <= _MOST_TERMS:
        model = fit_model(train, training.columns(definition.features), classifier=classifier, recipe=recipe)
        named = {"panel": definition.panel, "classifier": classifier, "train_cohort": train.name}
        add_equation(job.run, model, definition.features, **named)
    add_steps(job.run, train, for_classifier(recipe, classifier))


def _parent(
    job: Job, connection: Connection, panel: str, name: str
) -> tuple[PanelDefinition, dict[str, tuple[str, ...]]]:
    names.check_new("panel", name)
    if name == panel:
        raise WarehouseError(f"A derived panel needs a name of its own, not '{panel}'.")
    parent = read_definition(connection, panel)
    job.use(connection, "panel", panel)
    job.use(connection, "cohort", *parent.cohorts)
    return parent, read_genes(connection, parent.cohort)
