"""What a warehouse holds."""

from collections.abc import Iterable
from dataclasses import dataclass

from panelhouse import names
from panelhouse.display import Block, Shown, Table
from panelhouse.options.inputs import DescribeOptions
from panelhouse.results.rankings import read_meta
from panelhouse.results.reading import read_panel
from panelhouse.rows import column, records
from panelhouse.store import Connection, Store

_VALUES_SHOWN = 12
_VALUE_WIDTH = 70
_CONTENTS = (
    "select dataset, n_samples, n_features, platform, left(title, 60) as title from datasets",
    "select cohort, dataset, label_key as label from ph_raw.cohort_definitions",
    "select gene_list, count(*) as n_names from ph_raw.gene_list_names group by 1",
    "select network, count(*) as n_edges from ph_raw.network_names group by 1",
    "select pool, string_agg(gene_list, ', ' order by gene_list) as lists from ph_raw.pool_definitions group by 1",
    """select panel, cohort, method, count(*) as size, if(is_stale, 'stale', '') as state
    from panels join ph_history.panel_members using (run_id) group by all""",
    "select meta, array_to_string(cohorts, ', ') as cohorts, if(is_stale, 'stale', '') as state from meta_analyses",
)


@dataclass(frozen=True)
class Description(Shown):
    parts: tuple[Block, ...]

    def blocks(self) -> Iterable[Block]:
        return self.parts


def describe(store: Store, options: DescribeOptions) -> Shown:
    """Everything in the warehouse, or one thing: for a dataset, its attributes with their value counts.

    Returns
    -------
    Shown
        Tables to print. For a panel it is a `Panel`, for a cohort a `CohortSummary`, and for a pool a `Pool`.

    Examples
    --------
    >>> print(warehouse.describe("discovery", kind="dataset"))
    """
    name = options.name
    with store.reading() as connection:
        if name is None:
            tables = [Table.of(connection.execute(f"{query} order by 1")) for query in _CONTENTS]
            return Description(tuple(table for table in tables if table.rows) or ("The warehouse is empty.",))
        kind = names.kind_of(connection, name, options.kind)
        if kind == "dataset":
            return Description(tuple(_dataset(connection, name)))
        if kind == "panel":
            return read_panel(connection, name)
        if kind in ("gene list", "network"):
            methods = """select method as resolved_by, count(distinct name) as n_names from gene_resolutions
                where origin_kind = ? and origin = ? group by 1 order by 2 desc, 1"""
            return Description((_origin(connection, kind, name), Table.of(connection.execute(methods, [kind, name]))))
    if kind == names.Kind.META:
        return read_meta(store, name)
    if kind == "pool":
        from panelhouse.inputs.pools import describe_pool

        return describe_pool(store, name)
    from panelhouse.inputs.cohort_checks import describe_cohort

    return describe_cohort(store, name)


def _origin(connection: Connection, kind: str, name: str) -> str:
    locations = column(connection, "select location from ph_raw.sources where kind = ? and name = ?", kind, name)
    return f"{kind.capitalize()} {name}" + (f", from {', '.join(locations)}" if locations else "")


def _dataset(connection: Connection, name: str) -> Iterable[Block]:
    [dataset] = records(connection, "from datasets where dataset = ?", name)
    size = f"{dataset['n_samples']:,} samples, {dataset['n_features']:,} features"
    lines = [_origin(connection, "dataset", name), dataset["title"], size, *dataset["notes"]]
    yield "\n".join(line for line in lines if line)
    attributes = connection.execute(
        """select key, list((value, n) order by n desc, value), min(number), max(number), count(number)
        from (
            select key, value, count(*) as n, try_cast(value as double) as number
            from sample_attributes where dataset = ? group by key, value
        ) group by key order by key""",
        [name],
    ).fetchall()
    rows: list[tuple[object, ...]] = []
    for key, counts, low, high, n_numbers in attributes:
        if n_numbers > _VALUES_SHOWN:
            texts = [(value, n) for value, n in counts if not _is_number(value)]
            counts = [
                (f"numbers from {low:g} to {high:g}", sum(n for _, n in counts) - sum(n for _, n in texts)),
                *texts,
            ]
        if len(counts) > _VALUES_SHOWN:
            shown = counts[: _VALUES_SHOWN if counts[0][1] > 1 else 3]
            others = counts[len(shown) :]
            counts = [*shown, (f"... and {len(others):,} other values", sum(n for _, n in others))]
        for index, (value, n) in enumerate(counts):
            text = value if len(value) <= _VALUE_WIDTH else f"{value[:_VALUE_WIDTH]}..."
            rows.append(("" if index else key, n, text))
    yield Table(("attribute", "samples", "value"), rows) if rows else "It has no attributes but sample_id."


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
