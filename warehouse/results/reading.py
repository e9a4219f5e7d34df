"""Reading stored results, without computing anything."""

from dataclasses import fields
from typing import TYPE_CHECKING

from panelhouse import names
from panelhouse.results.brief import read_brief
from panelhouse.results.objects import Panel, Result
from panelhouse.results.stored import StoredEstimate, StoredFinding, StoredMetric
from panelhouse.rows import column, records
from panelhouse.store import Connection, Store

if TYPE_CHECKING:
    import pandas as pd


def panel(store: Store, name: str) -> Panel:
    """Read a stored panel.

    Parameters
    ----------
    name
        The panel's name.

    Returns
    -------
    Panel
        Its markers, with every estimate that is stored for it.

    Examples
    --------
    >>> warehouse.panel("plasma3").genes
    """
    with store.reading() as connection:
        return read_panel(connection, name)


def panels(store: Store) -> list[Panel]:
    """Read every stored panel.

    Returns
    -------
    list of Panel
        Each with its estimates.

    Examples
    --------
    >>> [panel.name for panel in warehouse.panels()]
    """
    with store.reading() as connection:
        return [read_panel(connection, name) for name in names.versions(connection, "panel")]


def metrics(store: Store, panel: str) -> "pd.DataFrame":
    """Read a panel's rows of the table `metrics`.

    Parameters
    ----------
    panel
        The panel's name.

    Returns
    -------
    pandas.DataFrame
        One row for each estimate and metric.

    Examples
    --------
    >>> warehouse.metrics("plasma3").query("metric == 'auc'")
    """
    return _frame(store, panel, "from metrics where panel = ? order by run_id, estimate_id, metric")


def predictions(store: Store, panel: str) -> "pd.DataFrame":
    """Read a panel's rows of the table `predictions`.

    Parameters
    ----------
    panel
        The panel's name.

    Returns
    -------
    pandas.DataFrame
        One row for each estimate, repeat and sample.

    Examples
    --------
    >>> warehouse.predictions("plasma3").groupby("protocol").size()
    """
    return _frame(
        store, panel, "from predictions where panel = ? order by run_id, estimate_id, repeat, fold, sample_id"
    )


def read_panel(connection: Connection, name: str) -> Panel:
    names.version_of(connection, "panel", name)
    [row] = records(connection, "select run_id, cohort, method, parent, is_stale from panels where panel = ?", name)
    query = "select feature_id, gene_symbol from ph_history.panel_members where run_id = ? order by position"
    features, genes = zip(*connection.execute(query, [row["run_id"]]).fetchall(), strict=True)
    return Panel(
        **row,
        name=name,
        features=features,
        genes=genes,
        messages=_messages(connection, row["run_id"]),
        # What is stale and older than the panel belongs to an earlier panel of this name.
        estimates=tuple(
            e for e in _estimates(connection, "panel", name) if e.run_id >= row["run_id"] or not e.is_stale
        ),
        findings=_findings(connection, row["run_id"]),
        brief=read_brief(connection, row["run_id"]),
    )


def read_result(store: Store, run_id: int) -> Result:
    with store.reading() as connection:
        return result_of(connection, run_id)


def result_of(connection: Connection, run_id: int) -> Result:
    estimates = _estimates(connection, "run_id", run_id)
    messages, findings = _messages(connection, run_id), _findings(connection, run_id)
    return Result(run_id, messages, estimates, findings, brief=read_brief(connection, run_id))


def _frame(store: Store, panel: str, query: str) -> "pd.DataFrame":
    with store.reading() as connection:
        names.version_of(connection, "panel", panel)
        return connection.execute(query, [panel]).df()


def _messages(connection: Connection, run_id: int) -> tuple[str, ...]:
    return tuple(column(connection, "select messages from ph_history.runs where run_id = ?", run_id)[0])


def _estimates(connection: Connection, key: str, value: object) -> tuple[StoredEstimate, ...]:
    plain = ", ".join(field.name for field in fields(StoredEstimate) if field.name != "metrics")
    rows = records(
        connection,
        f"""select {plain}, list((metric, value, ci_low, ci_high)) as metrics from metrics where {key} = ?
        group by {plain}, estimate_id order by is_stale, run_id, estimate_id""",
        value,
    )
    return tuple(
        StoredEstimate(**row | {"metrics": {name: StoredMetric(*rest) for name, *rest in row["metrics"]}})
        for row in rows
    )


def _findings(connection: Connection, run_id: int) -> tuple[StoredFinding, ...]:
    """Those about the cohorts that the run read."""
    rows = connection.execute(
        """with used as (select name from ph_history.run_inputs where run_id = ? and kind = 'cohort')
        select cohort, kind, message from findings
        where not is_stale and cohort in (from used) and coalesce(other_cohort, cohort) in (from used)
        order by run_id, finding_id""",
        [run_id],
    ).fetchall()
    return tuple(StoredFinding(*row) for row in rows)
