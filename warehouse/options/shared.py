"""The options that several commands have."""

import os
from pathlib import Path
from typing import Any

from panelhouse.loaders.choices import FormatName, Repeated
from panelhouse.names import KINDS
from panelhouse.options.declaration import InStudy, Record, option

File = str | os.PathLike[str]


def as_path(file: File) -> Path:
    """With ~ written out where it names a home folder."""
    return Path(os.path.expanduser(file))  # noqa: PTH111 (Path raises for a name such as ~draft.csv)


_RUNNERS: dict[str, Any] = {"in_study": InStudy.NOTHING, "record": Record.NEVER}

SEED = option("Seed of everything random.", default=0, record=Record.NEVER)  # `runs` has a column for it
THREADS = option("Threads to use. [default: every core]", default=None, **_RUNNERS)
SCHEDULER = option("Run on the Dask cluster at this address.", default=None, metavar="ADDRESS", **_RUNNERS)
REUSE = option("Return an identical earlier run, if there is one.", default=False, is_on_command_line=False, **_RUNNERS)
REPLACE = option("Replace other content of this name; its results become stale.", default=False, **_RUNNERS)

KIND = option("Which is meant, if several things have the name: {choices}.", default=None, choices=KINDS)
SHEET = option("The workbook's sheet.", default=None)
AGE = option("The age attribute, if it is not found.", default=None, metavar="KEY")
SEX = option("The sex attribute, if it is not found.", default=None, metavar="KEY")
SPECIFICITY = option("Store the sensitivity at this specificity.", default=0.9)
PREVALENCE = option("Store PPV and NPV at this prevalence.", default=None)

# How a table is read, by `load table` and by whatever else takes a file of samples.
_READING: dict[str, Any] = {"record": Record.IF_GIVEN}
FORMAT = option(
    f"The format, if it is not recognised: {', '.join(FormatName)} (for none).",
    default=None,
    metavar="NAME",
    **_READING,
)
ORIENTATION = option("Whether samples are in rows or columns, if it cannot be told.", default=None, **_READING)
COLUMNS = option("The columns that hold values; '!GLOB' leaves some out.", default=(), metavar="GLOB", **_READING)
MISSING = option(
    "A word or number for a gap; CODE=low for one below detection.", default=(), metavar="CODE", **_READING
)
REPEATED = option(
    "For features that share a name: {choices}. [default: apart]",
    default=None,
    choices=Repeated,
    noun="rule",
    **_READING,
)
LONG = option(
    "The columns of a table with a row for each value.", default=None, metavar="SAMPLE,FEATURE,VALUE", **_READING
)
THRESHOLD = option(
    "The cut: balanced, risk=X, sensitivity=X, specificity=X, or the classifier's own. [default: balanced for auto]",
    default=None,
    metavar="RULE",
    record=Record.IF_GIVEN,
)
