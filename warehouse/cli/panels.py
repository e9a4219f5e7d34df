"""Commands that select, validate and audit."""

from typing import Annotated, Any

from panelhouse.api import Warehouse
from panelhouse.cli.app import Scheduler, Seed, Threads, app, argument, command, given, option
from panelhouse.cli.app import panel as panel_group

Many = list[str] | None
CohortName = Annotated[str, argument("The cohort.")]
PanelName = Annotated[str, argument("The panel.")]
NewName = Annotated[str, option("The new panel's name.", metavar="PANEL")]
Members = Annotated[list[str], argument("Feature ids or gene names.", "FEATURE_OR_GENE...")]
On = Annotated[str | None, option("A second cohort to predict.", metavar="COHORT")]
Specificity = Annotated[float, option("Store the sensitivity at this specificity.")]
Prevalence = Annotated[float | None, option("Store PPV and NPV at this prevalence.")]


@command(app, "select")
def select(
    warehouse: Warehouse,
    cohort: CohortName,
    name: NewName,
    method: Annotated[str, option("auto, svmfs, svmtfs or abk.")] = "auto",
    pool: Annotated[str | None, option("Select among this pool's genes.")] = None,
    max_size: Annotated[int | None, option("The most markers. [default: 5 for auto, else no limit]")] = None,
    force: Annotated[Many, option("A marker that must be in the panel.", metavar="FEATURE_OR_GENE")] = None,
    pooled_with: Annotated[Many, option("Discover on this cohort too.", "--with", metavar="COHORT")] = None,
    adjust_batches: Annotated[bool | None, option("Regress batches out. [default: only with --with]")] = None,
    alpha: Annotated[int | None, option("For abk. [default: the largest feasible]")] = None,
    beta: Annotated[int | None, option("For abk. [default: the largest at that size]")] = None,
    time_limit: Annotated[float | None, option("For abk, seconds per selection. [default: 50]")] = None,
    nested: Annotated[bool, option("Estimate by nested cross-validation.")] = True,
    folds: Annotated[int, option("Folds of the nested estimate.")] = 5,
    repeats: Annotated[int, option("Repeats of the nested estimate.")] = 3,
    leave_out_strata: Annotated[
        bool, option("Also select without each stratum, and predict it.", "--leave-out-strata")
    ] = False,
    permutations: Annotated[int, option("Test against up to this many label shuffles.")] = 0,
    random_pools: Annotated[int, option("Compare the pool with this many random ones.")] = 0,
    specificity: Specificity = 0.9,
    prevalence: Prevalence = None,
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> Any:
    """Select a panel, with a nested estimate and an audit.

    Example: panelhouse select GSE55457 --name ra --method svmfs --max-size 3
    """
    return warehouse.select(**given(locals()))


@command(panel_group, "add")
def panel_add(
    warehouse: Warehouse,
    panel: PanelName,
    features: Members,
    cohort: Annotated[str, option("The cohort that measures the markers and trains the model.")],
    selected_on: Annotated[Many, option("A cohort on which the panel was found.", metavar="COHORT")] = None,
) -> Any:
    """Enter a panel, such as one from a paper.

    Example: panelhouse panel add long --cohort GSE29676 --selected-on GSE29676 ECH1 NHLRC2
    """
    return warehouse.panel_add(**given(locals()))


@command(panel_group, "core")
def panel_core(
    warehouse: Warehouse,
    panel: PanelName,
    network: Annotated[str, option("A loaded network.")],
    name: NewName,
) -> Any:
    """Derive the members whose genes form a maximum clique.

    Example: panelhouse panel core ten --network string --name core
    """
    return warehouse.panel_core(**given(locals()))


@command(panel_group, "drop")
def panel_drop(warehouse: Warehouse, panel: PanelName, features: Members, name: NewName) -> Any:
    """Derive a panel without some members.

    Example: panelhouse panel drop six IL6 --name five
    """
    return warehouse.panel_drop(**given(locals()))


@command(app, "validate")
def validate(
    warehouse: Warehouse,
    panel: PanelName,
    on: On = None,
    classifier: Annotated[str | None, option("SVM, auto, a Weka name, or all. [default: the panel's]")] = None,
    protocols: Annotated[Many, option("Only this: transfer, loocv, holdout or kfold.", "--protocol")] = None,
    splits: Annotated[int, option("Random splits of holdout.")] = 5000,
    train_per_class: Annotated[
        int | None, option("Training samples per class in holdout. [default: 2/3 of the smaller]")
    ] = None,
    folds: Annotated[int, option("Folds of kfold.")] = 10,
    repeats: Annotated[int, option("Repeats of kfold.")] = 10,
    align: Annotated[str, option("For transfer_aligned: auto (if shifted), levels, paper or none.")] = "auto",
    reference_samples: Annotated[
        Many, option("Recalibrate on this sample, and do not score it.", "--reference-sample", metavar="ID")
    ] = None,
    keep_shared: Annotated[bool, option("Also predict samples that training has seen.", "--keep-shared")] = False,
    without_conflicts_of: Annotated[
        str | None, option("Train the transfer without this abk panel's conflicts.", metavar="PANEL")
    ] = None,
    specificity: Specificity = 0.9,
    prevalence: Prevalence = None,
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> Any:
    """Estimate a fixed panel: transfer, LOOCV (in each stratum too) and random splits.

    Example: panelhouse validate ra --on GSE55235
    """
    return warehouse.validate(**given(locals()))


@command(app, "baseline")
def baseline(
    warehouse: Warehouse,
    panel: PanelName,
    on: On = None,
    signatures: Annotated[int, option("How many random signatures.")] = 20,
    size: Annotated[int | None, option("Their size. [default: the panel's]")] = None,
    pool: Annotated[str | None, option("Draw them from this pool.")] = None,
    classifier: Annotated[str | None, option("[default: a forest of 150 trees, ten seeds]")] = None,
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> Any:
    """Place a panel among random signatures.

    Example: panelhouse baseline six --on test
    """
    return warehouse.baseline(**given(locals()))


@command(app, "compare")
def compare(
    warehouse: Warehouse,
    panel: PanelName,
    other: Annotated[str, argument("The other panel.")],
    on: Annotated[str, option("The cohort that both predict.", metavar="COHORT")],
    classifier: Annotated[str | None, option("[default: each panel's own]")] = None,
    seed: Seed = 0,
) -> Any:
    """Test two panels' AUCs against each other (DeLong).

    Example: panelhouse compare five eighteen --on test
    """
    return warehouse.compare(**given(locals()))


@command(app, "audit")
def audit(
    warehouse: Warehouse,
    cohort: CohortName,
    other: Annotated[str | None, argument("A second cohort to compare it with.")] = None,
    threads: Threads = None,
) -> Any:
    """Look for confounding, shared samples, banded markers, outliers and shifts.

    Example: panelhouse audit GSE55457 GSE55235
    """
    return warehouse.audit(**given(locals()))
