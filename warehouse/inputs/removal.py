"""Removing a dataset, cohort, gene list, network, pool, panel or meta-analysis, with what cannot stand without it."""

from collections.abc import Iterable
from dataclasses import dataclass

from panelhouse import names
from panelhouse.display import Block, Shown
from panelhouse.errors import WarehouseError, listed
from panelhouse.options.inputs import RemoveOptions
from panelhouse.rows import column, delete, insert
from panelhouse.schema.attribute_views import sync_attribute_views
from panelhouse.store import Connection, Store

_TABLES = {
    "dataset": (
        "datasets",
        "dataset_samples",
        "dataset_features",
        "dataset_attributes",
        "dataset_feature_attributes",
        "feature_names",
    ),
    "cohort": ("cohort_definitions", "cohort_rules", "cohort_overrides"),
    "gene list": ("gene_lists", "gene_list_names"),
    "network": ("networks", "network_names"),
    "gene table": ("gene_tables",),
    "pool": ("pool_definitions",),
    "panel": (),
    "meta-analysis": (),
}
_DEPENDANTS = {
    "dataset": ("cohort", "select cohort from ph_raw.cohort_definitions where dataset = ?"),
    "gene list": ("pool", "select distinct pool from ph_raw.pool_definitions where gene_list = ?"),
    "network": ("pool", "select distinct pool from ph_raw.pool_definitions where network = ?"),
}


@dataclass(frozen=True)
class Removal(Shown):
    """`targets` are (kind, name) pairs: what was named, then what depends on it."""

    targets: tuple[tuple[str, str], ...]
    n_runs: int
    is_done: bool

    def blocks(self) -> Iterable[Block]:
        (kind, name), *dependants = self.targets
        lines = [f"{'Removed' if self.is_done else 'This would remove'} the {kind} '{name}'."]
        if dependants:
            lines.append(f"With it go the {dependants[0][0]}s {listed(name for _, name in dependants)}.")
        if kind == names.Kind.META:
            lines.append("Its results are kept, in the schema ph_history.")
        if self.n_runs:
            where = "in the schema ph_history" if kind == "panel" else "and marked as stale"
            lines.append(f"Results of {self.n_runs} runs depend on it; they are kept, {where}.")
        yield "\n".join(lines)


def remove(store: Store, options: RemoveOptions) -> Removal:
    """Say what removing `name` takes with it, and do so if `confirm` is true or returns true.

    Returns
    -------
    Removal
        What went, or what would go.

    Examples
    --------
    >>> warehouse.remove("replication", kind="cohort").targets  # only the plan, without confirm=True
    """
    name, confirm = options.name, options.confirm
    with store.reading() as connection:
        kind = names.kind_of(connection, name, options.kind, ask=True)
        plan = _plan(connection, kind, name)
    if not (confirm(plan) if callable(confirm) else confirm):
        return plan
    with store.writing() as connection:
        if _plan(connection, kind, name).targets != plan.targets:
            raise WarehouseError(f"More has come to depend on '{name}' meanwhile. Run the command again.")
        for target in plan.targets:
            clear(connection, *target)
        if kind == "panel":
            [last_run] = column(connection, "select max(run_id) from runs")
            insert(connection, "ph_raw.panel_removals", panel=name, last_run_id=last_run)
        if kind == names.Kind.META:
            # Its other tables stay, and `runs` still has its name and cohorts.
            delete(connection, "ph_history.meta_analyses", meta=name)
    return Removal(plan.targets, plan.n_runs, is_done=True)


def clear(connection: Connection, kind: str, name: str) -> None:
    """Delete one input's own rows, and nothing that depends on it."""
    delete(connection, *(f"ph_raw.{table}" for table in _TABLES[kind]), **{kind.replace(" ", "_"): name})
    delete(connection, "ph_raw.sources", kind=kind, name=name)
    if kind == "dataset":
        sync_attribute_views(connection)


def _plan(connection: Connection, kind: str, name: str) -> Removal:
    targets = [(kind, name)]
    if kind in _DEPENDANTS:
        dependant_kind, query = _DEPENDANTS[kind]
        targets += [(dependant_kind, dependant) for dependant in sorted(column(connection, query, name))]
    query = "select run_id from ph_history.run_inputs where kind = ? and name = ?"
    runs = {run for target in targets for run in column(connection, query, *target)}
    return Removal(tuple(targets), len(runs), is_done=False)
