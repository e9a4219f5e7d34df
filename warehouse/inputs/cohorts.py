"""Defining a cohort over a dataset."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from panelhouse import names
from panelhouse.errors import WarehouseError, one_of, unknown
from panelhouse.inputs.cohort_checks import CohortSummary, check_labels, summarise
from panelhouse.inputs.keys import Keys
from panelhouse.inputs.removal import clear
from panelhouse.marts.preview import Preview
from panelhouse.names import OneOrMany, as_list, pairs
from panelhouse.rows import checksum, column, insert, records
from panelhouse.store import Connection, Store

SCALES = ("auto", "log2", "floor-log2", "counts", "none")


class MatchRule(NamedTuple):
    purpose: str
    key: str
    pattern: str
    stratum: str | None = None


@dataclass(frozen=True)
class CohortDefinition:
    """A row of `cohort_definitions`."""

    cohort: str
    dataset: str
    label_key: str
    age_key: str | None
    sex_key: str | None
    covariate_keys: list[str]
    is_adjusted: bool
    reference: str
    subject_key: str | None
    batch_key: str | None
    stratum_key: str | None
    scale: str


def define(
    store: Store,
    cohort: str,
    *,
    label: str,
    case: OneOrMany,
    control: OneOrMany,
    dataset: str | None = None,
    where: OneOrMany = (),
    age: str | None = None,
    sex: str | None = None,
    covariates: OneOrMany = (),
    adjust: bool = True,
    reference: str = "mean",
    subject: str | None = None,
    batch: str | None = None,
    stratum: str | None = None,
    stratum_names: OneOrMany = (),
    scale: str = "auto",
    overrides: str | os.PathLike[str] | None = None,
    expect_cases: int | None = None,
    expect_controls: int | None = None,
) -> CohortSummary:
    """Say which samples of a dataset are cases and controls, and what to correct for.

    `label` names an attribute; `case` and `control` are globs for its values. `where` takes KEY=GLOB, and
    `stratum_names` NAME=GLOB. Age and sex are found under their usual keys. `overrides` is a file of corrected
    attributes. Defining a cohort again replaces the definition and marks its earlier results as stale.
    """
    names.check_new("cohort", cohort)
    if not as_list(case) or not as_list(control):
        raise WarehouseError("A cohort needs at least one --case and one --control value.")
    if stratum_names and not stratum:
        raise WarehouseError("--stratum-name renames the values of --stratum. Give that too.")
    corrections = _read_overrides(overrides)
    with store.writing() as connection:
        dataset = dataset or _dataset_of(connection, cohort)
        _require_values(connection, dataset)
        _require_samples(connection, dataset, corrections, overrides)
        keys = Keys(connection, dataset, {row["key"] for row in corrections})
        definition = CohortDefinition(
            cohort,
            dataset,
            label_key=keys.named(label),
            age_key=keys.named(age) if age else keys.usual("age", label=label),
            sex_key=keys.named(sex) if sex else keys.usual("sex", label=label),
            covariate_keys=[keys.named(key) for key in as_list(covariates)],
            is_adjusted=adjust,
            reference=one_of("reference", reference, ("mean", "zero")),
            subject_key=keys.named(subject) if subject else None,
            batch_key=keys.named(batch) if batch else None,
            stratum_key=keys.named(stratum) if stratum else None,
            scale=one_of("scale", scale, SCALES),
        )
        rules = [
            *(MatchRule("case", definition.label_key, pattern) for pattern in as_list(case)),
            *(MatchRule("control", definition.label_key, pattern) for pattern in as_list(control)),
            *(MatchRule("where", keys.named(key), pattern) for key, pattern in pairs("--where", where)),
            *(
                MatchRule("stratum", str(definition.stratum_key), p, n)
                for n, p in pairs("--stratum-name", stratum_names)
            ),
        ]
        definition = _without_repeats(definition)
        preview = _save(connection, definition, rules, corrections)
        check_labels(connection, preview, cohort)
        usable, notes = _with_usable_facts(connection, preview, definition, is_age_given=bool(age))
        if usable != definition:
            preview = _save(connection, usable, rules, corrections)
        summary = summarise(connection, preview, cohort, notes)
        summary.require(expect_cases, expect_controls)
        return summary


def _read_overrides(path: str | os.PathLike[str] | None) -> list[dict[str, Any]]:
    if path is None:
        return []
    from panelhouse.loaders.tables import read_overrides

    return list(read_overrides(Path(path)).to_pylist())


def _dataset_of(connection: Connection, cohort: str) -> str:
    """The dataset of the cohort's own name, or else the one that it was defined on before."""
    datasets = names.versions(connection, "dataset")
    earlier = column(connection, "select dataset from ph_raw.cohort_definitions where cohort = ?", cohort)
    if not earlier and cohort not in datasets:
        raise unknown("dataset", cohort, datasets, remedy="Name the cohort's dataset with --from.")
    return earlier[0] if earlier else cohort


def _require_values(connection: Connection, dataset: str) -> None:
    names.version_of(connection, "dataset", dataset)
    [loaded] = records(connection, "select n_features, notes from datasets where dataset = ?", dataset)
    if not loaded["n_features"]:
        raise WarehouseError(" ".join([f"The dataset '{dataset}' has samples but no values.", *loaded["notes"]]))


def _require_samples(connection: Connection, dataset: str, corrections: list[dict[str, Any]], path: object) -> None:
    known = set(column(connection, "select sample_id from ph_raw.dataset_samples where dataset = ?", dataset))
    for row in corrections:
        if row["sample_id"] not in known:
            raise unknown("sample", row["sample_id"], known, remedy=f"Correct it in {path}.")


def _without_repeats(definition: CohortDefinition) -> CohortDefinition:
    """The label is never corrected for, and nothing is corrected for twice."""
    if definition.label_key in definition.covariate_keys:
        raise WarehouseError(
            f"'{definition.label_key}' is the label, and correcting for it would erase the signal. "
            "Leave it out of --covariate."
        )
    roles = {"age": definition.age_key, "sex": definition.sex_key, "batch": definition.batch_key}
    for role, key in roles.items():
        if role in definition.covariate_keys and key not in (None, role):
            raise WarehouseError(
                f"The cohort's {role} is '{key}', so another covariate cannot be called '{role}'. Rename that column."
            )
    repeated = {definition.age_key, definition.sex_key} if definition.is_adjusted else set()
    return replace(definition, covariate_keys=sorted(set(definition.covariate_keys) - repeated))


def _with_usable_facts(
    connection: Connection, preview: Preview, definition: CohortDefinition, *, is_age_given: bool
) -> tuple[CohortDefinition, list[str]]:
    """An age or sex column in which nothing can be read must not exclude every sample."""
    counts = "count(age) as ages, count(sex) as sexes, count(sex_problem) as codes, min(age_problem) as problem"
    [read] = records(connection, f"select {counts} from {preview.table('int_sample_facts')} where is_labelled")
    notes = []
    if definition.age_key and not read["ages"]:
        if definition.is_adjusted and (is_age_given or read["problem"]):
            raise WarehouseError(
                f"No age can be read from '{definition.age_key}' ({read['problem'] or 'it is empty'}). Give "
                "--age another key, or --no-adjust and, for age groups, --covariate with this key."
            )
        notes.append(f"'{definition.age_key}' has no ages for these samples.")
        definition = replace(definition, age_key=None)
    if definition.sex_key and not read["sexes"]:
        covariates = definition.covariate_keys
        if read["codes"] and definition.is_adjusted and definition.sex_key != definition.label_key:
            covariates = sorted([*covariates, definition.sex_key])
            notes.append(
                f"'{definition.sex_key}' has codes that do not say which is female; they are used as they are."
            )
        else:
            notes.append(f"'{definition.sex_key}' gives no sex for these samples.")
        definition = replace(definition, sex_key=None, covariate_keys=covariates)
    return definition, notes


def _save(
    connection: Connection, definition: CohortDefinition, rules: list[MatchRule], corrections: list[dict[str, Any]]
) -> Preview:
    cohort = definition.cohort
    clear(connection, "cohort", cohort)
    content = checksum(asdict(definition), sorted(rules, key=str), sorted(corrections, key=str))
    insert(connection, "ph_raw.cohort_definitions", **asdict(definition), checksum=content)
    for rule in dict.fromkeys(rules):
        insert(connection, "ph_raw.cohort_rules", cohort=cohort, **rule._asdict())
    if corrections:
        columns = {name: [row[name] or "" for row in corrections] for name in ("sample_id", "key", "value")}
        insert(connection, "ph_raw.cohort_overrides", columns, cohort=cohort)
    return Preview(connection, cohort)
