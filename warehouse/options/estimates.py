"""The options of the commands that test a panel or a cohort. A `classifier` is a name or a scikit-learn classifier."""

from dataclasses import KW_ONLY
from typing import Any

from panelhouse.analysis.vocabulary import VALIDATIONS, Align, Protocol
from panelhouse.names import Kind, OneOrMany
from panelhouse.options import shared
from panelhouse.options.declaration import InStudy, Many, Options, Parsed, Record, declared, option


@declared
class ValidateOptions(Options):
    """Estimate a fixed panel: transfer, LOOCV (in each stratum too) and random splits.

    Example: panelhouse validate ra --on GSE55235
    """

    command = "validate"

    panel: str = option("The panel.", uses=Kind.PANEL, in_study=InStudy.EACH)
    _: KW_ONLY
    on: Parsed[OneOrMany | None, tuple[str, ...]] = option(
        "Another cohort to predict. Several are also summarised.",
        default=None,
        metavar="COHORT",
        uses=Kind.COHORT,
        in_study=InStudy.EACH_IF_OPTIONAL,
    )
    classifier: Any = option(
        "What to fit: SVM, auto, a Weka name, or all for the 24. [default: the panel's]",
        default=None,
        in_study=InStudy.EACH,
    )
    protocols: Parsed[OneOrMany, tuple[Protocol, ...]] = option(
        "Run only this protocol: {choices}.", default=(), choices=VALIDATIONS, noun="protocol", flag="--protocol"
    )
    splits: int | None = option(
        "Random splits of holdout. [default: up to 500; for the SVM, 5000]", default=None, record=Record.IF_GIVEN
    )
    train_per_class: int | None = option(
        "Training samples per class in holdout. [default: 2/3 of the smaller]", default=None
    )
    folds: int = option("Folds of kfold.", default=10)
    repeats: int = option("Repeats of kfold.", default=10)
    align: Parsed[str, Align] = option(
        "For transfer_aligned: {choices}. The first aligns levels only if the cohort is shifted.",
        default=Align.NONE,
        choices=Align,
        noun="alignment",
    )
    case_share: float | None = option(
        "Align levels, expecting this share of cases. [default with --align: estimated]",
        default=None,
        record=Record.IF_GIVEN,
    )
    reference_samples: Many = option(
        "Recalibrate on the samples with this id, which transfer_aligned leaves out.",
        default=(),
        flag="--reference-sample",
        metavar="GLOB",
    )
    keep_shared: bool = option("Also predict samples that training has seen.", default=False)
    without_conflicts_of: str | None = option(
        "Train the transfer without this abk panel's conflicts.", default=None, metavar="PANEL", uses=Kind.PANEL
    )
    specificity: float = shared.SPECIFICITY
    prevalence: float | None = shared.PREVALENCE
    seed: int = shared.SEED
    threads: int | None = shared.THREADS
    scheduler: str | None = shared.SCHEDULER
    reuse: bool = shared.REUSE

    def parameters(self) -> dict[str, Any]:
        """`on` is a list only where it has several cohorts."""
        return super().parameters() | ({} if len(self.on) > 1 else {"on": next(iter(self.on), None)})


@declared
class BaselineOptions(Options):
    """Place a panel among random signatures.

    Example: panelhouse baseline six --on test
    """

    command = "baseline"

    panel: str = option("The panel.", uses=Kind.PANEL, in_study=InStudy.EACH)
    _: KW_ONLY
    on: str | None = option(
        "A second cohort to predict.", default=None, metavar="COHORT", uses=Kind.COHORT, in_study=InStudy.EACH
    )
    signatures: int = option("How many random signatures.", default=20)
    size: int | None = option("Their size. [default: the panel's]", default=None)
    pool: str | None = option("Draw them from this pool.", default=None, uses=Kind.POOL)
    classifier: Any = option(
        "What to fit to each. [default: a forest of 150 trees, ten seeds]", default=None, in_study=InStudy.EACH
    )
    seed: int = shared.SEED
    threads: int | None = shared.THREADS
    scheduler: str | None = shared.SCHEDULER
    reuse: bool = shared.REUSE


@declared
class CompareOptions(Options):
    """Test two panels' AUCs against each other (DeLong).

    Example: panelhouse compare five eighteen --on test
    """

    command = "compare"

    panel: str = option("The panel.", uses=Kind.PANEL, in_study=InStudy.EACH)
    other: str = option("The other panel.", uses=Kind.PANEL, in_study=InStudy.EACH)
    _: KW_ONLY
    on: str = option("The cohort that both predict.", metavar="COHORT", uses=Kind.COHORT, in_study=InStudy.EACH)
    classifier: Any = option("What to fit to both. [default: each panel's own]", default=None)
    seed: int = shared.SEED
    reuse: bool = shared.REUSE


@declared
class AuditOptions(Options):
    """Look for confounding, shared samples, banded markers, outliers and shifts.

    Example: panelhouse audit GSE55457 GSE55235
    """

    command = "audit"

    cohort: str = option("The cohort.", uses=Kind.COHORT)
    other: str | None = option("A second cohort to compare it with.", default=None, uses=Kind.COHORT)
    _: KW_ONLY
    threads: int | None = shared.THREADS
    reuse: bool = shared.REUSE
