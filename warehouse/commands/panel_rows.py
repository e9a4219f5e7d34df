"""A panel's definition, as it is read from and written to the warehouse."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from panelhouse import names
from panelhouse.analysis.arrays import column_medians
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.models.classifiers import Classifier, is_named, new_classifier
from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import OwnClassifier
from panelhouse.errors import WarehouseError, unknown
from panelhouse.marts.arrays import Stored
from panelhouse.notes import BrightestStandsIn
from panelhouse.results.runs import Run, gene_symbols
from panelhouse.rows import checksum, column, records
from panelhouse.store import Connection

MAX_MEMBERS = 10_000


class Choosers(NamedTuple):
    """Samples that had a part in choosing a panel."""

    cohort: str
    dataset: str
    sample_ids: list[str]


@dataclass(frozen=True)
class PanelDefinition:
    panel: str
    cohort: str
    method: str
    features: Sequence[str]
    classifier: str = OwnClassifier.AUTO
    model_settings: str | None = None
    pooled_with: Sequence[str] = ()
    pool: str | None = None
    parent: str | None = None
    adjusts_batches: bool = False
    added_steps: Sequence[str] = ()
    threshold: str | None = None
    choosers: Sequence[Choosers] = ()

    @property
    def cohorts(self) -> list[str]:
        return [self.cohort, *self.pooled_with]

    @property
    def cut(self) -> Cut | None:
        return None if self.threshold is None else Cut.parse(self.threshold)

    def frozen_classifier(self, given: Classifier) -> Classifier:
        """What to train on the panel's own cohort: its classifier as the search set it up, unless another is given."""
        if given is not None and not is_named(given, self.classifier):
            return given
        plain = new_classifier(self.classifier, 0)
        settings = json.loads(self.model_settings or "{}")
        # Settings that the classifier does not have belong to the search of an earlier release.
        is_set_up = settings and settings.keys() <= plain.get_params().keys()
        return type(plain)(**settings) if is_set_up else self.classifier

    def derived(self, name: str, method: str, features: Sequence[str]) -> "PanelDefinition":
        return replace(self, panel=name, method=method, parent=self.panel, features=features, model_settings=None)

    def add_to(self, run: Run, genes: Mapping[str, tuple[str, ...]], **of_search: Any) -> None:
        """`of_search` are further columns of `panels`."""
        training = self.classifier, self.model_settings, self.adjusts_batches
        extras = filter(None, [*self.added_steps, self.threshold])
        content = checksum(self.cohorts, self.features, *training, self.choosers, *extras)
        run.made["panel", self.panel] = content
        row = {name: value for name, value in vars(self).items() if name not in ("features", "choosers")}
        run.add("panels", **row, **of_search, checksum=content)
        members = {
            "position": range(1, len(self.features) + 1),
            "feature_id": self.features,
            "gene_symbol": gene_symbols(self.features, genes),
        }
        run.add("panel_members", members)
        for cohort, dataset, sample_ids in self.choosers:
            run.add("panel_choosers", {"sample_id": sample_ids}, chosen_on=cohort, dataset=dataset)


def read_definition(connection: Connection, panel: str) -> PanelDefinition:
    names.version_of(connection, "panel", panel)
    plain = ", ".join(field.name for field in fields(PanelDefinition) if field.name not in ("features", "choosers"))
    [row] = records(connection, f"select {plain} from panels where panel = ?", panel)
    features = column(connection, "select feature_id from panel_members where panel = ? order by position", panel)
    choosers = connection.execute(
        """select chosen_on, dataset, list(sample_id order by sample_id) from panel_choosers
        where panel = ? group by all order by all""",
        [panel],
    ).fetchall()
    return PanelDefinition(**row, features=features, choosers=[Choosers(*each) for each in choosers])


def find_features(connection: Connection, stored: Stored, given: Sequence[str], notes: list[Note]) -> list[str]:
    """The candidate feature that each id or gene name means. A choice among a gene's features goes in `notes`."""
    if len(given) > MAX_MEMBERS:
        raise WarehouseError(f"A panel takes at most {MAX_MEMBERS:,} markers, not {len(given):,}. Use a pool.")
    by_folded: dict[str, list[str]] = {}
    for feature in stored.columns:
        by_folded.setdefault(feature.casefold(), []).append(feature)
    found: dict[str, str] = {}
    for name in given:
        exact = [name] if name in stored.columns else by_folded.get(name.strip().casefold(), [])
        feature = exact[0] if len(exact) == 1 else _feature_of_gene(connection, stored, name, notes)
        if feature in found:
            raise WarehouseError(f"'{found[feature]}' and '{name}' are both the feature '{feature}'. Give it once.")
        found[feature] = name
    return list(found)


def _feature_of_gene(connection: Connection, stored: Stored, name: str, notes: list[Note]) -> str:
    from panelhouse.inputs.gene_names import resolve_typed  # Parquet, which reading a definition does without

    query = "select exclusion_reason from cohort_features where cohort = ? and feature_id = ?"
    if reasons := column(connection, query, stored.name, name):
        raise WarehouseError(f"'{name}' {reasons[0]}, so it cannot be a marker. Leave it out.")
    genes = set(resolve_typed(connection, name))
    sharing = [feature for feature in stored.columns if genes.intersection(stored.genes.get(feature, ()))]
    features = [feature for feature in sharing if genes.issuperset(stored.genes[feature])] or sharing
    if not features:
        known = [*stored.columns, *{gene for each in stored.genes.values() for gene in each}]
        raise unknown(f"feature or gene in '{stored.name}':", name, known)
    if len(features) == 1:
        return features[0]
    values = stored.included.values[:, [stored.columns[feature] for feature in features]]
    brightest = features[int(column_medians(values).argmax())]
    notes.append(BrightestStandsIn(name, len(features), brightest))
    return brightest
