"""Which cohorts, panels and estimates a report covers, as conditions for its queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from duckdb import ConstantExpression
from numpy.typing import NDArray

from panelhouse.analysis.vocabulary import WITH_COVARIATES, OutcomeKind
from panelhouse.errors import unknown
from panelhouse.inputs.keys import tidied
from panelhouse.report.exhibits import Row, Rows, grouped
from panelhouse.report.wording import PROTOCOLS
from panelhouse.rows import column, records
from panelhouse.store import Connection


def literal(text: str) -> str:
    """Users' text in SQL that is shown, and so cannot have bound parameters."""
    return str(ConstantExpression(text))


def among(name: str, texts: Iterable[str]) -> str:
    return f"{name} in ({', '.join(map(literal, dict.fromkeys(texts))) or 'null'})"


def cohorts_of(panel: Row) -> list[str]:
    """Those that a row of `panels` is trained on."""
    return [panel["cohort"], *(panel["pooled_with"] or ())]


def these(estimates: Rows) -> str:
    """The condition that picks these estimates from any of their tables."""
    keys = ", ".join(f"({row['run_id']}, {row['estimate_id']})" for row in estimates)
    return f"(run_id, estimate_id) in ({keys or '(0, 0)'})"


def in_order(name: str, texts: Iterable[str]) -> str:
    """An expression that sorts a column like `texts`."""
    return f"list_position([{', '.join(map(literal, dict.fromkeys(texts)))}]::text[], {name})"


def spread(metrics: Iterable[str]) -> str:
    """Three columns for each metric, from a table that has a row for each."""
    ends = {"value": "", "ci_low": "_low", "ci_high": "_high"}
    return ",\n  ".join(
        ", ".join(f"min({column}) filter (metric = '{name}') as {name}{end}" for column, end in ends.items())
        for name in metrics
    )


def confounded(cohort: str) -> str:
    """The mark for a table that does not carry it, given an expression for the cohort."""
    return f"{cohort} in (select cohort from estimates where is_confounded and not is_stale) as is_confounded"


def genes_of(table: str, prefix: str = "") -> str:
    """The gene symbols of a table's feature, as a column."""
    return f"""(select string_agg(gene_symbol, ', ' order by gene_symbol) from cohort_genes as genes
   where genes.cohort = {table}.cohort and genes.feature_id = {table}.{prefix}feature_id) as {prefix}gene_symbol"""


@dataclass(frozen=True)
class Scope:
    """A whole warehouse, or one study's part of it. `panels` are rows of that table, oldest first."""

    connection: Connection
    study: Row | None
    panels: Rows
    cohorts: list[str]
    attributes: Sequence[str] = ()

    def rows(self, query: str) -> list[Row]:
        return records(self.connection, query)

    def columns(self, query: str) -> dict[str, NDArray[Any]]:
        return {name: np.asanyarray(cells) for name, cells in self.connection.execute(query).fetchnumpy().items()}

    @cached_property
    def definitions(self) -> dict[str, Row]:
        """By cohort."""
        return {row["cohort"]: row for row in self.rows("from ph_raw.cohort_definitions")}

    def key_of(self, cohort: str, key: str, otherwise: str) -> str:
        """The attribute that a cohort's definition names in the column `key`."""
        return self.definitions.get(cohort, {}).get(key) or otherwise

    @property
    def names(self) -> list[str]:
        return [panel["panel"] for panel in self.panels]

    @property
    def of_panels(self) -> str:
        return among("panel", self.names) if self.study else "true"

    @property
    def of_cohorts(self) -> str:
        """Results on cohorts that were pooled are stored under their joined names."""
        pooled = ["+".join(cohorts_of(panel)) for panel in self.panels]
        return among("cohort", [*self.cohorts, *pooled, *self._summarised]) if self.study else "true"

    @cached_property
    def _summarised(self) -> list[str]:
        """The joined names of this scope's cohorts that were validated on together."""
        query = "select distinct parameters->>'$.on[*]' as cohorts from runs where kind = 'validate' order by 1"
        together = [row["cohorts"] for row in self.rows(query) if row["cohorts"]]
        return ["+".join(sorted(cohorts)) for cohorts in together if set(cohorts) <= set(self.cohorts)]

    @property
    def of_results(self) -> str:
        return f"{self.of_panels}\n  and {self.of_cohorts}" if self.study else "true"

    @cached_property
    def estimates(self) -> list[Row]:
        """Those of `every_estimate` that are of two classes."""
        return [row for row in self.every_estimate if row["outcome"] == OutcomeKind.TWO_CLASSES]

    @cached_property
    def every_estimate(self) -> list[Row]:
        """Every estimate, with the one that stands for its panel, cohort and protocol before its rivals.

        That is the panel's own classifier, else one asked for by name, else the first that ran: never the best.
        """
        return self.rows(
            f"""select estimates.*,
                estimates.classifier = panels.classifier as is_own,
                is_own or bool_or(lower(json_extract_string(runs.parameters, 'classifier')) is distinct from 'all')
                    over (partition by estimates.panel, estimates.classifier) as is_named
            from (from estimates where {self.of_results}) as estimates
            join panels using (panel) join runs on runs.run_id = estimates.run_id
            order by panels.run_id, estimates.cohort != panels.cohort, estimates.cohort,
                {in_order("protocol", PROTOCOLS)}, estimates.is_stale, is_own desc, is_named desc,
                is_corrected desc, estimates.run_id desc, estimate_id"""
        )

    def main(self, *protocols: str, of_any_outcome: bool = False) -> list[Row]:
        """One estimate for each panel, whole cohort and protocol."""
        rows = [
            row
            for row in (self.every_estimate if of_any_outcome else self.estimates)
            if row["stratum"] is None and row["classifier"] not in WITH_COVARIATES and row["protocol"] in protocols
        ]
        return [rivals[0] for rivals in grouped(rows, "panel", "cohort", "protocol", "alignment").values()]

    def main_or_refit(self, protocols: Sequence[str], refits: Sequence[str], *, of_any_outcome: bool = False) -> Rows:
        """A refit counts only where the panel has no estimate by `protocols` on that cohort."""
        main = self.main(*protocols, of_any_outcome=of_any_outcome)
        covered = grouped(main, "panel", "cohort")
        others = self.main(*refits, of_any_outcome=of_any_outcome)
        return main + [row for row in others if (row["panel"], row["cohort"]) not in covered]

    def featured(self) -> list[Row]:
        """The main estimates, and the others on whole cohorts that are not just one of the 24 classifiers."""
        main = self.main(*PROTOCOLS)
        return [row for row in self.estimates if row["stratum"] is None and (row["is_named"] or row in main)]


def read_scope(connection: Connection, study: str | None, attributes: Sequence[str] = ()) -> Scope:
    # Nearly every view leads to these, and planning them again for each query took longer than all else. A temporary
    # table of the same name stands in until the transaction ends.
    for view in ("runs", "panels", "panel_members", "estimates", "metrics", "cohort_summaries", "samples"):
        connection.execute(f"create temporary table {view} as from {view}")
    panels = records(connection, "from panels order by run_id")
    cohorts = column(connection, "select cohort from cohort_summaries order by cohort")
    found = None
    if study is not None:
        studies = {row["study"]: row for row in records(connection, "from studies")}
        if study not in studies:
            raise unknown("study", study, studies, remedy="'panelhouse run' runs one; leave it out to report on all.")
        found = studies[study]
        members = connection.execute("select kind, name from study_members where study = ?", [study]).fetchall()
        panels = [panel for panel in panels if ("panel", panel["panel"]) in members]
        cohorts = [cohort for cohort in cohorts if ("cohort", cohort) in members]
    trained_on = [panel["cohort"] for panel in panels if panel["cohort"] in cohorts]
    training_first = list(dict.fromkeys([*trained_on, *cohorts]))
    return Scope(connection, found, panels, training_first, _keys(connection, cohorts, attributes))


def _keys(connection: Connection, cohorts: list[str], attributes: Sequence[str]) -> list[str]:
    """Each must be an attribute of at least one of the cohorts."""
    query = """select key from cohort_summaries join sample_attributes using (dataset) where cohort in $1
        union select key from ph_raw.cohort_overrides where cohort in $1"""
    known = column(connection, query, cohorts) if attributes and cohorts else []
    for given in attributes:
        if tidied(given) not in known:
            raise unknown("attribute", given, known, remedy="'panelhouse describe DATASET' shows the attributes.")
    return list(dict.fromkeys(map(tidied, attributes)))
