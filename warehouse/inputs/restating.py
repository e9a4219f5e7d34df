"""A stored cohort as the options of `define` that give it again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from panelhouse import names
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.errors import WarehouseError
from panelhouse.inputs.filters import read_filter
from panelhouse.inputs.keys import Keys
from panelhouse.inputs.subjects import NO_SUBJECT
from panelhouse.options.inputs import DefineOptions
from panelhouse.rows import records
from panelhouse.store import Connection

_OF_THE_OUTCOME = ("label", "outcome", "time", "horizon", "classes", "case", "control")


@dataclass(frozen=True)
class Restated:
    """`options` are named as in `DefineOptions`. `overrides` are the rows of that file, which is not kept."""

    options: Mapping[str, Any]
    overrides: list[dict[str, Any]]

    @classmethod
    def read(cls, connection: Connection, cohort: str) -> Self:
        names.version_of(connection, "cohort", cohort)
        [row] = records(connection, "from ph_raw.cohort_definitions where cohort = ?", cohort)
        rules = records(connection, "from ph_raw.cohort_rules where cohort = ? order by all", cohort)
        query = "select sample_id, key, nullif(value, '') as value from ph_raw.cohort_overrides where cohort = ?"
        overrides = records(connection, query, cohort)

        def written(purpose: str, form: str) -> tuple[str, ...]:
            return tuple(form.format_map(rule) for rule in rules if rule["purpose"] == purpose)

        options = {
            "dataset": row["dataset"],
            "label": None if row["outcome"] == OutcomeKind.NUMBER else row["label_key"],
            "outcome": row["label_key"] if row["outcome"] == OutcomeKind.NUMBER else None,
            "time": row["time_key"],
            "horizon": row["horizon"],
            "classes": written("class", "{stratum}={pattern}"),
            "case": written("case", "{pattern}"),
            "control": written("control", "{pattern}"),
            "where": written("where", "{key}{comparison}{pattern}"),
            "age": row["age_key"],
            "sex": row["sex_key"],
            "covariates": tuple(row["covariate_keys"]),
            "adjust": row["is_adjusted"],
            "subject": row["subject_key"] or NO_SUBJECT,
            "same_subjects_as": tuple(row["same_subjects_as"]),
            "batch": row["batch_key"],
            "stratum": row["stratum_key"],
            "stratum_names": written("stratum", "{stratum}={pattern}"),
            **{name: row[name] for name in ("reference", "scale", "normalise", "impute", "max_missing")},
        }
        return cls(options, overrides)

    @property
    def outcome_key(self) -> str:
        return str(self.options["label"] or self.options["outcome"])

    @property
    def overridden_keys(self) -> set[str]:
        return {row["key"] for row in self.overrides}

    def changed_by(self, connection: Connection, given: DefineOptions, overridden: set[str]) -> DefineOptions:
        """Each option that is given replaces its own, and a filter replaces those on its key."""
        kept, dataset = dict(self.options), self.options["dataset"]
        if given.dataset not in (None, dataset):
            raise WarehouseError(
                f"'{given.like}' is a cohort of the dataset '{dataset}', and so is one that is --like it. "
                "Leave out --from, or define the cohort in full."
            )
        if given.label or given.outcome:
            kept = {name: value for name, value in kept.items() if name not in _OF_THE_OUTCOME}
        if "stratum" in given.keywords:
            del kept["stratum_names"]
        keys = Keys(connection, dataset, overridden)
        replaced = {read_filter(text, keys).key for text in given.where}
        where = [text for text in kept["where"] if read_filter(text, keys).key not in replaced]
        changes = {name: getattr(given, name) for name in given.keywords}
        changes |= {"cohort": given.cohort, "dataset": dataset, "where": [*where, *given.where]}
        return DefineOptions(**kept | changes)
