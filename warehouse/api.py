"""The Python interface. Each command is a method, and each method is a function in the module that it names."""

from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from panelhouse.store import Store


class _Deferred:
    """Stands for a module, or a function in it, until it is used. Most take seconds to import."""

    def __init__(self, module: str, function: str = "") -> None:
        self._module, self._function = module, function

    def __getattr__(self, function: str) -> "_Deferred":
        if function.startswith("_"):
            raise AttributeError(function)
        return _Deferred(self._module, function)

    def __get__(self, instance: object, owner: type) -> Any:
        return getattr(import_module(f"panelhouse.{self._module}"), self._function).__get__(instance, owner)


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
    describe, query = _Deferred("describe"), _Deferred("query")
    audit, comparisons, panels, selection, validation = (
        _Deferred(f"commands.{name}") for name in ("audit", "comparisons", "panels", "selection", "validation")
    )
    cohorts, datasets, knowledge, pools, removal = (
        _Deferred(f"inputs.{name}") for name in ("cohorts", "datasets", "knowledge", "pools", "removal")
    )
    builds, dbt_runs, projects = (_Deferred(f"marts.{name}") for name in ("builds", "dbt_runs", "projects"))
    reading = _Deferred("results.reading")
    locked = _Deferred("models.commands")
    reporting = _Deferred("report.commands")
    demonstration, running, starter = (_Deferred(f"studies.{name}") for name in ("demonstration", "running", "starter"))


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

    select = selection.select
    panel_add = panels.panel_add
    panel_core = panels.panel_core
    panel_drop = panels.panel_drop
    validate = validation.validate
    baseline = comparisons.baseline
    compare = comparisons.compare
    audit = audit.audit
    export = locked.export
    predict = locked.predict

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
