"""What a warehouse holds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from panelhouse import names
from panelhouse.display import Block, Shown, Table
from panelhouse.names import Kind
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
_ATTRIBUTES = """
    select key, list((value, n, try_cast(value as double)) order by n desc, value)
    from (select key, value, count(*) as n from sample_attributes where dataset = ? group by key, value)
    group by key order by key
"""

Counts = list[tuple[str, int]]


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
        if kind == Kind.DATASET:
            return Description(tuple(_dataset(connection, name)))
        if kind == Kind.PANEL:
            panel = read_panel(connection, name)
            return replace(panel, brief=replace(panel.brief, is_full=True))
        if kind in (Kind.GENE_LIST, Kind.NETWORK):
            methods = """select method as resolved_by, count(distinct name) as n_names from gene_resolutions
                where origin_kind = ? and origin = ? group by 1 order by 2 desc, 1"""
            return Description((_origin(connection, kind, name), Table.of(connection.execute(methods, [kind, name]))))
    if kind == Kind.META:
        return read_meta(store, name)
    if kind == Kind.POOL:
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
    rows: list[tuple[object, ...]] = []
    for key, values in connection.execute(_ATTRIBUTES, [name]).fetchall():
        for index, (value, n) in enumerate(_shortened(_numbers_as_range(values))):
            text = value if len(value) <= _VALUE_WIDTH else f"{value[:_VALUE_WIDTH]}..."
            rows.append(("" if index else key, n, text))
    yield Table(("attribute", "samples", "value"), rows) if rows else "It has no attributes but sample_id."


def _numbers_as_range(values: list[tuple[str, int, float | None]]) -> Counts:
    """Each of `values` comes with its count of samples, and as a number if it is one."""
    numbers = {value: number for value, _, number in values if number is not None}
    if len(numbers) <= _VALUES_SHOWN:
        return [(value, n) for value, n, _ in values]
    known = [number for number in numbers.values() if not math.isnan(number)]
    n_samples = sum(n for value, n, _ in values if value in numbers)
    texts = [(value, n) for value, n, _ in values if value not in numbers]
    return [(f"numbers from {min(known):g} to {max(known):g}", n_samples), *texts]


def _shortened(counts: Counts) -> Counts:
    """Where no value repeats, a few show what they are like."""
    if len(counts) <= _VALUES_SHOWN:
        return counts
    _, most = counts[0]
    n_shown = _VALUES_SHOWN if most > 1 else 3
    others = counts[n_shown:]
    return [*counts[:n_shown], (f"... and {len(others):,} other values", sum(n for _, n in others))]
