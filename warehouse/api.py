"""The Python interface. Each command is a method, made of its options and the function that it names."""

from functools import cached_property
from typing import TYPE_CHECKING

from panelhouse.binding import Command, Deferred
from panelhouse.options import inputs, models, outputs, studies
from panelhouse.workbench import Workbench

if TYPE_CHECKING:
    import sqlalchemy

    import panelhouse.describe
    import panelhouse.inputs.removal
    import panelhouse.marts.builds
    import panelhouse.marts.dbt_runs
    import panelhouse.marts.projects
    import panelhouse.models.calibration
    import panelhouse.models.commands
    import panelhouse.query
    import panelhouse.report.commands
    import panelhouse.results.reading
    import panelhouse.studies.demonstration
    import panelhouse.studies.running
    import panelhouse.studies.starter
else:
    panelhouse = Deferred("panelhouse")


class Warehouse(Workbench):
    """One DuckDB file of datasets, cohorts and results.

    The file is held only while a method reads or writes it, so there is nothing to close. Bad input raises a
    `ValueError` whose message names the remedy.

    Parameters
    ----------
    path
        The file, which the first load creates. By default `$PANELHOUSE_DB`, or else `panelhouse.duckdb`.
    quiet
        Silence progress and waiting messages.

    Examples
    --------
    >>> from panelhouse import Warehouse
    >>> warehouse = Warehouse("panelhouse.duckdb")
    """

    describe = Command(inputs.DescribeOptions, panelhouse.describe.describe)
    remove = Command(inputs.RemoveOptions, panelhouse.inputs.removal.remove)

    build = Command(outputs.BuildOptions, panelhouse.marts.builds.build)
    dbt = panelhouse.marts.dbt_runs.dbt
    dbt_project = Command(outputs.DbtProjectOptions, panelhouse.marts.projects.dbt_project)

    export = Command(models.ExportOptions, panelhouse.models.commands.export)
    predict = Command(models.PredictOptions, panelhouse.models.commands.predict)
    calibrate = Command(models.CalibrateOptions, panelhouse.models.calibration.calibrate)

    run = Command(studies.RunOptions, panelhouse.studies.running.run)
    init = Command(studies.InitOptions, panelhouse.studies.starter.init)
    demo = Command(studies.DemoOptions, panelhouse.studies.demonstration.demo)
    report = Command(outputs.ReportOptions, panelhouse.report.commands.report)
    figures = panelhouse.report.commands.figures
    figure = Command(outputs.FigureOptions, panelhouse.report.commands.figure)

    panel = panelhouse.results.reading.panel
    panels = panelhouse.results.reading.panels
    metrics = panelhouse.results.reading.metrics
    predictions = panelhouse.results.reading.predictions
    sql = panelhouse.query.sql
    sql_to = panelhouse.query.sql_to

    @cached_property
    def engine(self) -> "sqlalchemy.Engine":
        """Connect through SQLAlchemy.

        Returns
        -------
        sqlalchemy.Engine
            Each of its connections holds the file against other processes until it is closed.

        Examples
        --------
        >>> import pandas as pd
        >>> pd.read_sql("from panels", warehouse.engine)
        """
        from panelhouse.engine import create_engine

        return create_engine(self)

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path)!r})"
