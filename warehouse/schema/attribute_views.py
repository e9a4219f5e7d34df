"""A view for each dataset, with a row for each sample and a typed column for each attribute."""

from itertools import count

from duckdb import ConstantExpression
from duckdb import DuckDBPyConnection as Connection

SCHEMA = "ph_attributes"

_VALUE = "case when not regexp_full_match(trim(value), '(?i)[-?.]*|#?n/?a|nan|null|unknown') then trim(value) end"
# A column takes the first type that all its values fit. A leading zero marks a code, such as 007.
_TYPES = {
    "bigint": r"[-+]?(0|[1-9]\d{0,17})",
    "double": r"[-+]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d+)?",
    "date": r"\d{4}-\d\d-\d\d",
    "boolean": "(?i)true|false",
}


def sync_attribute_views(connection: Connection) -> None:
    """Drop the views of datasets that are gone, and make those that are lacking. A view's comment is its dataset."""
    connection.execute(f"create schema if not exists {SCHEMA}")
    query = "select comment, view_name from duckdb_views() where database_name = current_database() and schema_name = ?"
    views = dict(connection.execute(f"{query} and comment is not null", [SCHEMA]).fetchall())
    datasets = [name for (name,) in connection.execute("select dataset from ph_raw.datasets order by 1").fetchall()]
    for gone in views.keys() - set(datasets):
        connection.execute(f"drop view {SCHEMA}.{quoted(views.pop(gone))}")
    for dataset in datasets:
        if dataset not in views:
            taken = {name.lower() for name in views.values()}  # DuckDB's names ignore letter case
            names = (dataset if number == 1 else f"{dataset}_{number}" for number in count(1))
            views[dataset] = next(name for name in names if name.lower() not in taken)
            view = f"{SCHEMA}.{quoted(views[dataset])}"
            connection.execute(f"create view {view} as {_query(connection, dataset)}")
            connection.execute(f"comment on view {view} is {ConstantExpression(dataset)}")


def _query(connection: Connection, dataset: str) -> str:
    fitting = " ".join(
        f"when bool_and(regexp_full_match(known, '{pattern}') and try_cast(known as {name}) is not null) "
        f"filter (known is not null) then '{name}'"
        for name, pattern in _TYPES.items()
    )
    types = connection.execute(
        f"""select key, case {fitting} else 'varchar' end
        from (select key, {_VALUE} as known from ph_raw.dataset_attributes where dataset = ?)
        where key != 'sample_id' group by key order by key""",
        [dataset],
    ).fetchall()
    columns = [
        f"any_value({'value' if kind == 'varchar' else _VALUE}) filter (key = {ConstantExpression(key)})::{kind} "
        f"as {quoted(key)}"
        for key, kind in types
    ]
    return f"""select {", ".join(["sample_id", *columns])}
        from ph_raw.dataset_samples as samples left join ph_raw.dataset_attributes using (dataset, sample_id)
        where dataset = {ConstantExpression(dataset)}
        group by sample_id, samples.sample_position order by samples.sample_position"""


def quoted(name: str) -> str:
    """As an identifier of SQL."""
    return '"' + name.replace('"', '""') + '"'
