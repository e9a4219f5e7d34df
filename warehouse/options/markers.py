"""The options of the commands that test markers one by one."""

from dataclasses import KW_ONLY

from panelhouse.names import Kind
from panelhouse.options import shared
from panelhouse.options.declaration import InStudy, Many, Options, declared, option


@declared
class MetaOptions(Options):
    """Summarise each gene's effect over several cohorts.

    Example: panelhouse meta ra GSE55457 GSE55235
    """

    command = "meta"

    name: str = option("The meta-analysis's name.")
    cohorts: Many = option("Two or more cohorts.", metavar="COHORT...", uses=Kind.COHORT)
    _: KW_ONLY
    threads: int | None = shared.THREADS
    reuse: bool = shared.REUSE


@declared
class DifferentialOptions(Options):
    """Test each feature for a difference between cases and controls (limma).

    Example: panelhouse differential GSE55457
    """

    command = "differential"

    cohort: str = option("The cohort.", uses=Kind.COHORT, in_study=InStudy.EACH)
    _: KW_ONLY
    threads: int | None = shared.THREADS
    reuse: bool = shared.REUSE
