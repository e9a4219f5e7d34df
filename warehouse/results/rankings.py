"""The results of the commands that test markers one by one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.display import Block, Table
from panelhouse.results.objects import Result
from panelhouse.results.reading import read_result
from panelhouse.store import Store

_SHOWN = 10

_TOP_OF_META = """
    select marker, n_cohorts as cohorts, format('{:+.2f} ({:.2f} to {:.2f})', effect_size, ci_low, ci_high) as effect,
        format('{:.2f} to {:.2f}', loo_low, loo_high) as "without one cohort",
        format('{:.0f}%', 100 * i2) as i2, format('{:.2g}', fdr) as fdr
    from ph_history.meta_statistics where run_id = ? order by p_value, marker limit ?
"""
_TOP_OF_DIFFERENTIAL = """
    select if(length(feature_id) > 30, feature_id[:27] || '...', feature_id) as feature,
        nullif(gene_symbol, feature_id) as gene,
        format('{:+.3g} ({:.3g} to {:.3g})', difference, ci_low, ci_high) as effect,
        format('{:.2f}', auc) as auc, format('{:.2g}', fdr) as fdr
    from ph_history.differential_statistics where run_id = ? and p_value is not null
    order by p_value, feature_id limit ?
"""
_EFFECTS_OF_META: dict[str, str] = {
    OutcomeKind.TWO_CLASSES: "g",
    OutcomeKind.TIME_TO_EVENT: "log hazard ratio",
    OutcomeKind.NUMBER: "Fisher's z",
}
_EFFECTS_OF_DIFFERENTIAL: dict[str, str] = {
    OutcomeKind.TWO_CLASSES: "cases minus controls",
    OutcomeKind.TIME_TO_EVENT: "log hazard ratio per SD",
    OutcomeKind.NUMBER: "slope on the number",
}


@dataclass(frozen=True)
class Ranking(Result):
    """A result with the ten markers of least p value, as they are printed. The warehouse's tables have all."""

    top: Table

    def blocks(self) -> Iterable[Block]:
        return self._account().blocks(self.top)


def read_meta(store: Store, name: str) -> Ranking:
    latest = "select run_id, outcome from meta_analyses where meta = ?"
    return _read(store, latest, name, _TOP_OF_META, _EFFECTS_OF_META)


def read_differential(store: Store, cohort: str) -> Ranking:
    latest = "select run_id, outcome from differential_analyses where cohort = ?"
    return _read(store, latest, cohort, _TOP_OF_DIFFERENTIAL, _EFFECTS_OF_DIFFERENTIAL)


def _read(store: Store, latest: str, name: str, query: str, effects: Mapping[str, str]) -> Ranking:
    """`effects` has, by outcome, the heading of the query's column `effect`."""
    with store.reading() as connection:
        [(run_id, outcome)] = connection.execute(latest, [name]).fetchall()
        top = Table.of(connection.execute(query, [run_id, _SHOWN]))
    header = [effects[outcome] if heading == "effect" else heading for heading in top.header]
    columns = dict(zip(header, zip(*top.rows, strict=True), strict=False))
    return Ranking(**vars(read_result(store, run_id)), top=Table.of_columns(columns))
