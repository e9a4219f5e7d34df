"""The options of `qc`."""

from dataclasses import KW_ONLY

from panelhouse.names import Kind
from panelhouse.options import shared
from panelhouse.options.declaration import InStudy, Location, Many, Options, Record, declared, option


@declared
class QcOptions(Options):
    """Look at a cohort before analysing it: levels, gaps, principal components, outliers and sex.

    Example: panelhouse qc GSE55457 --by age
    """

    command = "qc"

    cohort: str = option("The cohort.", uses=Kind.COHORT, in_study=InStudy.EACH)
    _: KW_ONLY
    by: Many = option("Colour the components by this attribute too.", default=(), metavar="KEY")
    output: shared.File | None = option(
        "The HTML file to write. [default: qc-COHORT.html]",
        default=None,
        location=Location.FILE,
        in_study=InStudy.NOTHING,
        record=Record.NEVER,
    )
    threads: int | None = shared.THREADS
    reuse: bool = shared.REUSE
