"""The options of the commands that run whole studies."""

from dataclasses import KW_ONLY

from panelhouse.options import shared
from panelhouse.options.declaration import Location, Options, declared, option
from panelhouse.options.shared import File


@declared
class DemoOptions(Options):
    """Select and validate a panel on a real Alzheimer's cohort. It needs no network.

    Example: panelhouse demo
    """

    command = "demo"

    _: KW_ONLY
    threads: int | None = shared.THREADS


@declared
class InitOptions(Options):
    """Write a commented study file to start from.

    Example: panelhouse init arthritis.toml
    """

    command = "init"

    file: File = option("The file to write. [default: study.toml]", default="study.toml", location=Location.FILE)


@declared
class RunOptions(Options):
    """Run a whole study. Running it again does only what has changed.

    Example: panelhouse run ravetti2008 --data downloads
    """

    command = "run"

    study: File = option("A TOML file, or alzheimer_csf, long2016 or ravetti2008.")
    _: KW_ONLY
    data: File | None = option(
        "The folder of its files. [default: the study's]", default=None, metavar="DIR", location=Location.FOLDER
    )
    threads: int | None = shared.THREADS
    scheduler: str | None = shared.SCHEDULER
