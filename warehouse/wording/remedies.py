"""The options that get round the analysis layer's refusals."""

from collections.abc import Iterator
from contextlib import contextmanager

from panelhouse.analysis.errors import AnalysisError, RefusalError
from panelhouse.analysis.vocabulary import Remedy

REMEDIES = {
    Remedy.DEFINE_BATCH: "Define it with --batch KEY.",
    Remedy.MORE_COHORTS: "Define it with --stratum KEY, or give --with COHORT.",
    Remedy.OVERRIDE: "Write it alike in both, with 'define --overrides'.",
    Remedy.RESTART_CLUSTER: "Restart it, or run without --scheduler.",
    Remedy.OTHER_CLASSIFIER: "Give --classifier one of these.",
    Remedy.TAKE_LOGARITHM: "Give them as in training, or add --scale log2.",
    Remedy.TAKE_NO_LOGARITHM: "Give them as in training, or add --scale none.",
    Remedy.SKIP_NESTED: "Or select with --no-nested, which gives a panel and no honest estimate of it.",
    Remedy.VALIDATE_ON: "A cohort of one class can only test a panel from another, with 'validate PANEL --on COHORT'.",
}


@contextmanager
def naming_remedies() -> Iterator[None]:
    """Complete the message of a refusal in the block."""
    try:
        yield
    except RefusalError as error:
        raise AnalysisError(f"{error.cause} {REMEDIES[error.remedy]}") from error
