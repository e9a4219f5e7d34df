"""The Python interface. Each command is a method, and each method is a function in the module that it names."""

from functools import cached_property
from typing import TYPE_CHECKING

from panelhouse.binding import Command, Deferred
from panelhouse.options.estimates import AuditOptions, BaselineOptions, CompareOptions, ValidateOptions
from panelhouse.options.models import ExportOptions, PredictOptions
from panelhouse.options.panels import PanelAddOptions, PanelCoreOptions, PanelDropOptions, SelectOptions
from panelhouse.store import Store

if TYPE_CHECKING:
    import sqlalchemy

    from panelhouse import describe, query
    from panelhouse.commands import audit, comparisons, panels, selection, validation
    from panelhouse.inputs import cohorts, datasets, knowledge, pools, removal
    from panelhouse.marts import builds, dbt_runs, projects
    from panelhouse.models import commands as locked
    from panelhouse.report import commands as reporting
    from panelhouse.results import reading
    from panelhouse.studies import demonstration, running, starter
else:
    describe, query = Deferred("describe"), Deferred("query")
    audit, comparisons, panels, selection, validation = (
        Deferred(f"commands.{name}") for name in ("audit", "comparisons", "panels", "selection", "validation")
    )
    cohorts, datasets, knowledge, pools, removal = (
        Deferred(f"inputs.{name}") for name in ("cohorts", "datasets", "knowledge", "pools", "removal")
    )
    builds, dbt_runs, projects = (Deferred(f"marts.{name}") for name in ("builds", "dbt_runs", "projects"))
    reading = Deferred("results.reading")
    locked = Deferred("models.commands")
    reporting = Deferred("report.commands")
    demonstration, running, starter = (Deferred(f"studies.{name}") for name in ("demonstration", "running", "starter"))


class Warehouse(Store):
    """One DuckDB file of datasets, cohorts and results.

    The file is held only while a method reads or writes it, so there is nothing to close. Bad input raises a
    `ValueError` whose message names the remedy.
    """

    load_geo = datasets.load_geo
    load_table = datasets.load_table
    load_genes = knowledge.load_genes
    load_network = knowledge.load_network
    load_hgnc = knowledge.load_hgnc
    describe = describe.describe
    define = cohorts.define
    pool = pools.pool
    remove = removal.remove

    build = builds.build
    dbt = dbt_runs.dbt
    dbt_project = projects.dbt_project

    select = Command(SelectOptions, selection.select)
    panel_add = Command(PanelAddOptions, panels.panel_add)
    panel_core = Command(PanelCoreOptions, panels.panel_core)
    panel_drop = Command(PanelDropOptions, panels.panel_drop)
    validate = Command(ValidateOptions, validation.validate)
    baseline = Command(BaselineOptions, comparisons.baseline)
    compare = Command(CompareOptions, comparisons.compare)
    audit = Command(AuditOptions, audit.audit)
    export = Command(ExportOptions, locked.export)
    predict = Command(PredictOptions, locked.predict)

    run = running.run
    init = starter.init
    demo = demonstration.demo
    report = reporting.report
    figures = reporting.figures
    figure = reporting.figure

    panel = reading.panel
    panels = reading.panels
    metrics = reading.metrics
    predictions = reading.predictions
    sql = query.sql
    sql_to = query.sql_to

    @cached_property
    def engine(self) -> "sqlalchemy.Engine":
        """A SQLAlchemy engine. Each of its connections holds the file against other processes until it is closed."""
        from panelhouse.engine import create_engine

        return create_engine(self)

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path)!r})"
