"""A stored cohort as the arguments of `define` that give it again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.inputs.subjects import NO_SUBJECT
from panelhouse.options.inputs import DefineOptions
from panelhouse.rows import column, records
from panelhouse.store import Connection


@dataclass(frozen=True)
class Restated:
    """`options` are named as in `DefineOptions`. They lack the overrides, whose file is not kept."""

    options: Mapping[str, Any]
    overridden_keys: frozenset[str]

    @classmethod
    def read(cls, connection: Connection, cohort: str) -> Self:
        [row] = records(connection, "from ph_raw.cohort_definitions where cohort = ?", cohort)
        rules = records(connection, "from ph_raw.cohort_rules where cohort = ? order by all", cohort)
        overridden = column(connection, "select distinct key from ph_raw.cohort_overrides where cohort = ?", cohort)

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
        return cls(options, frozenset(overridden))

    @property
    def outcome_key(self) -> str:
        return str(self.options["label"] or self.options["outcome"])

    def arguments(self, cohort: str, **changes: Any) -> list[str]:
        """Those that differ from their defaults."""
        words = ["define", cohort]
        for name, value in {**self.options, **changes}.items():
            field = DefineOptions.declarations[name]
            if value in (None, field.plain_default) or (name == "dataset" and value == cohort):
                continue
            if isinstance(value, bool):
                words.append(field.flag if value else field.flag.replace("--", "--no-", 1))
                continue
            for each in value if field.is_many else [value]:
                words += [field.flag, str(each)]
        return words
