"""The options of the commands that build the marts and write the report."""

from dataclasses import KW_ONLY

from panelhouse.options.declaration import Location, Many, Options, declared, option
from panelhouse.options.shared import File


@declared
class BuildOptions(Options):
    """Build the dbt marts of new and changed cohorts. Other commands do so when they need to.

    Example: panelhouse build
    """

    command = "build"

    _: KW_ONLY
    full_refresh: bool = option("Rebuild every cohort.", default=False)


@declared
class DbtProjectOptions(Options):
    """Start a dbt project on top of panelhouse's. Without DIR, print the folder of panelhouse's own.

    Example: panelhouse dbt-project my_models
    """

    command = "dbt-project"

    directory: File | None = option("Where to start it.", default=None, metavar="[DIR]", location=Location.FOLDER)


@declared
class ReportOptions(Options):
    """Write the results as one self-contained HTML file, and print its path.

    Example: panelhouse report ravetti2008 --output ravetti.html
    """

    command = "report"

    study: str | None = option("A study that has run. [default: the whole warehouse]", default=None)
    _: KW_ONLY
    output: File = option("The HTML file to write.", default="report.html", location=Location.FILE)
    attributes: Many = option(
        "Add this attribute to the cohort table and the subgroups.", default=(), flag="--attribute", metavar="KEY"
    )


@declared
class FigureOptions(Options):
    """Draw one of the report's figures."""

    command = "figure"

    name: str = option("The figure.")
    _: KW_ONLY
    study: str | None = option("Draw only this study's cohorts and panels.", default=None)
    output: File | None = option("The .svg, .pdf or .png file to write.", default=None, location=Location.FILE)
