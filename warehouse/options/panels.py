"""The options of the commands that make a panel."""

from dataclasses import KW_ONLY
from typing import Any

from panelhouse.analysis.methods import METHODS
from panelhouse.analysis.methods.abk import AlphaBetaK
from panelhouse.analysis.methods.auto import Auto
from panelhouse.errors import WarehouseError
from panelhouse.names import Kind
from panelhouse.options import shared
from panelhouse.options.declaration import Keywords, Many, Options, Record, declared, option


@declared
class SelectOptions(Options):
    """Select a panel, with a nested estimate and an audit.

    Example: panelhouse select GSE55457 --name ra --method svmfs --max-size 3
    """

    command = "select"
    makes = Kind.PANEL

    cohort: str = option("The cohort.", uses=Kind.COHORT)
    _: KW_ONLY
    name: str = option("The new panel's name.", metavar="PANEL")
    method: str = option("How to select: {choices}.", default=Auto.name, choices=METHODS)
    pool: str | None = option("Select among this pool's genes.", default=None, uses=Kind.POOL)
    max_size: int | None = option("The most markers. [default: 5 for auto, else no limit]", default=None)
    force: Many = option("A marker that must be in the panel.", default=(), metavar="FEATURE_OR_GENE")
    pooled_with: Many = option(
        "Discover on this cohort too.", default=(), flag="--with", metavar="COHORT", uses=Kind.COHORT
    )
    adjust_batches: bool | None = option("Regress batches out. [default: only if cohorts are pooled]", default=None)
    alpha: int | None = option("For abk. [default: the largest feasible]", default=None)
    beta: int | None = option("For abk. [default: the largest at that size]", default=None)
    time_limit: float | None = option("For abk, seconds per selection. [default: 50]", default=None)
    method_options: Keywords = option(
        "An option of the method itself.",
        default=None,
        flag="--option",
        metavar="KEY=VALUE",
        example="{ depth = 3 }",
        record=Record.IF_GIVEN,
    )
    threshold: str | None = shared.THRESHOLD
    nested: bool = option("Estimate by nested cross-validation.", default=True)
    folds: int = option("Folds of the nested estimate.", default=5)
    repeats: int = option("Repeats of the nested estimate.", default=3)
    leave_out_strata: bool = option("Also select without each stratum, and predict it.", default=False)
    permutations: int = option("Test against up to this many label shuffles.", default=0)
    random_pools: int = option("Compare the pool with this many random ones.", default=0)
    specificity: float = shared.SPECIFICITY
    prevalence: float | None = shared.PREVALENCE
    seed: int = shared.SEED
    threads: int | None = shared.THREADS
    scheduler: str | None = shared.SCHEDULER
    reuse: bool = shared.REUSE

    def for_method(self) -> dict[str, Any]:
        """`method_options`, with those of abk's that have a name of their own here."""
        merged = dict(self.method_options)
        for name, value in {"alpha": self.alpha, "beta": self.beta, "time_limit": self.time_limit}.items():
            if value is None:
                continue
            flag = self.declarations[name].flag
            if self.method != AlphaBetaK.name:
                raise WarehouseError(f"{flag} belongs to --method abk, not to {self.method}.")
            if name in merged:
                raise WarehouseError(f"Both {flag} and --option set {name}. Give one of them.")
            merged[name] = value
        return merged


@declared
class PanelAddOptions(Options):
    """Enter a panel, such as one from a paper.

    Example: panelhouse panel add long --cohort GSE29676 --selected-on GSE29676 ECH1 NHLRC2
    """

    command = "panel add"
    makes = Kind.PANEL
    named_by = "panel"

    panel: str = option("The panel.")
    features: Many = option("Feature ids or gene names.", metavar="FEATURE_OR_GENE...")
    _: KW_ONLY
    cohort: str = option("The cohort that measures the markers and trains the model.", uses=Kind.COHORT)
    selected_on: Many = option("A cohort on which the panel was found.", default=(), metavar="COHORT", uses=Kind.COHORT)
    classifier: str = option("What validates and exports it: auto, lasso, SVM or a Weka name.", default=Auto.classifier)
    threshold: str | None = shared.THRESHOLD
    reuse: bool = shared.REUSE


@declared
class PanelCoreOptions(Options):
    """Derive the members whose genes form a maximum clique.

    Example: panelhouse panel core ten --network string --name core
    """

    command = "panel core"
    makes = Kind.PANEL

    panel: str = option("The panel.", uses=Kind.PANEL)
    _: KW_ONLY
    network: str = option("A loaded network.", uses=Kind.NETWORK)
    name: str = option("The new panel's name.", metavar="PANEL")
    reuse: bool = shared.REUSE


@declared
class PanelDropOptions(Options):
    """Derive a panel without some members.

    Example: panelhouse panel drop six IL6 --name five
    """

    command = "panel drop"
    makes = Kind.PANEL

    panel: str = option("The panel.", uses=Kind.PANEL)
    features: Many = option("Feature ids or gene names.", metavar="FEATURE_OR_GENE...")
    _: KW_ONLY
    name: str = option("The new panel's name.", metavar="PANEL")
    reuse: bool = shared.REUSE
