"""Defining a cohort over a dataset."""

import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from panelhouse import names
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.errors import WarehouseError, unknown
from panelhouse.inputs.cohort_checks import CohortSummary, check_labels, check_normalisation, summarise
from panelhouse.inputs.filters import Comparison, check_comparisons, read_filter
from panelhouse.inputs.keys import Keys
from panelhouse.inputs.outcomes import check_none_censored, check_outcomes, kind_of
from panelhouse.inputs.removal import clear
from panelhouse.inputs.restating import Restated
from panelhouse.inputs.subjects import NO_SUBJECT, find_subject
from panelhouse.marts.preview import Preview
from panelhouse.names import pairs
from panelhouse.options.inputs import DefineOptions
from panelhouse.rows import checksum, column, insert, records
from panelhouse.schema import TABLES
from panelhouse.store import Connection, Store


class MatchRule(NamedTuple):
    purpose: str
    key: str
    pattern: str
    stratum: str | None = None
    comparison: str = Comparison.MATCHES.value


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
    same_subjects_as: list[str]
    batch_key: str | None
    stratum_key: str | None
    scale: str
    scale_rule: str
    normalise: str
    impute: str
    max_missing: float
    outcome: str = OutcomeKind.TWO_CLASSES.value
    time_key: str | None = None
    horizon: float | None = None


def define(store: Store, options: DefineOptions) -> CohortSummary:
    """Say which samples of a dataset make a cohort, what its outcome is, and what to correct for.

    The outcome is two classes unless `time`, `outcome` or `classes` is given. Defining a cohort again replaces the
    definition and marks its earlier results as stale.

    Returns
    -------
    CohortSummary
        Who is case, control or excluded, and why.

    Examples
    --------
    >>> warehouse.define("north", dataset="plasma", where="site=north", label="diagnosis", case="AD", control="heal*")
    """
    cohort = options.cohort
    names.check_new("cohort", cohort)
    corrections = _read_overrides(options.overrides)
    if options.like is not None:
        with store.reading() as connection:
            original = Restated.read(connection, options.like)
            corrections = corrections if options.overrides else original.overrides
            options = original.changed_by(connection, options, {row["key"] for row in corrections})
    kind = kind_of(options)
    if options.stratum_names and not options.stratum:
        raise WarehouseError("--stratum-name renames the values of --stratum. Give that too.")
    if not 0 <= options.max_missing <= 1:
        raise WarehouseError(f"--max-missing is a share from 0 to 1, such as 0.2, not {options.max_missing:g}.")
    with store.writing() as connection:
        dataset = options.dataset or _dataset_of(connection, cohort)
        _require_values(connection, dataset)
        _require_samples(connection, dataset, corrections, options.overrides)
        for other in options.same_subjects_as:
            names.version_of(connection, "dataset", other)
        keys = Keys(connection, dataset, {row["key"] for row in corrections})
        definition = _definition(options, dataset, keys)
        rules = _rules(options, definition, keys)
        definition = _without_repeats(definition)
        preview = _save(connection, definition, rules, corrections)
        check_labels(connection, preview, cohort)
        if kind != OutcomeKind.TWO_CLASSES:
            check_outcomes(connection, preview, kind, definition.time_key or definition.label_key)
        if options.time and not options.control:
            check_none_censored(connection, preview)
        check_comparisons(connection, preview)
        usable, notes = _with_usable_facts(connection, preview, definition, is_age_given=bool(options.age))
        if not options.subject:
            subject_key, said = find_subject(
                connection, preview, dataset, label_key=usable.label_key, needs_repeats=not usable.same_subjects_as
            )
            usable, notes = replace(usable, subject_key=subject_key), notes + said
        if usable != definition:
            preview = _save(connection, usable, rules, corrections)
        # It reads every value, so it waits for the final definition.
        check_normalisation(connection, preview)
        summary = summarise(connection, preview, cohort, notes)
        summary.require(options.expect_cases, options.expect_controls)
        return summary


def _definition(options: DefineOptions, dataset: str, keys: Keys) -> CohortDefinition:
    label = options.outcome or options.label or ""
    time_key = keys.named(options.time) if options.time else None
    return CohortDefinition(
        options.cohort,
        dataset,
        label_key=keys.named(label),
        age_key=keys.named(options.age) if options.age else keys.usual("age", label=label, time=time_key),
        sex_key=keys.named(options.sex) if options.sex else keys.usual("sex", label=label),
        covariate_keys=[keys.named(key) for key in options.covariates],
        is_adjusted=options.adjust,
        reference=options.reference.value,
        subject_key=keys.named(options.subject) if options.subject and options.subject.lower() != NO_SUBJECT else None,
        same_subjects_as=sorted(set(options.same_subjects_as) - {dataset}),
        batch_key=keys.named(options.batch) if options.batch else None,
        stratum_key=keys.named(options.stratum) if options.stratum else None,
        scale=options.scale.value,
        scale_rule="shape",
        normalise=options.normalise.value,
        impute=options.impute.value,
        max_missing=float(options.max_missing),
        outcome=kind_of(options).value,
        time_key=time_key,
        horizon=None if options.horizon is None else float(options.horizon),
    )


def _rules(options: DefineOptions, definition: CohortDefinition, keys: Keys) -> list[MatchRule]:
    strata = pairs("--stratum-name", options.stratum_names)
    filters = [read_filter(text, keys) for text in options.where]
    return [
        *(MatchRule("case", definition.label_key, pattern) for pattern in options.case),
        *(MatchRule("control", definition.label_key, pattern) for pattern in options.control),
        *(MatchRule("class", definition.label_key, glob, name) for name, glob in pairs("--class", options.classes)),
        *([MatchRule("number", definition.label_key, "*")] if options.outcome else []),
        *([MatchRule("time", definition.time_key, "*")] if definition.time_key else []),
        *(MatchRule("where", each.key, each.operand, comparison=each.comparison.value) for each in filters),
        *(MatchRule("stratum", str(definition.stratum_key), pattern, name) for name, pattern in strata),
    ]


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
    if definition.time_key and definition.time_key in (definition.label_key, *definition.covariate_keys):
        raise WarehouseError(f"'{definition.time_key}' is the time, so it can be neither the label nor a covariate.")
    is_two_classes = definition.outcome == OutcomeKind.TWO_CLASSES
    if not is_two_classes and definition.age_key == (definition.time_key or definition.label_key):
        raise WarehouseError(f"'{definition.age_key}' is the outcome, so it cannot be corrected for. Leave out --age.")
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


def cohort_checksum(definition: dict[str, Any], rules: list[dict[str, Any]], corrections: list[dict[str, Any]]) -> str:
    """The same in every release for a cohort that means the same, or its results would turn stale."""
    settings = TABLES["ph_raw.cohort_definitions"].for_checksum(definition)
    patterns = [tuple(TABLES["ph_raw.cohort_rules"].for_checksum(rule).values()) for rule in rules]
    return checksum(settings, sorted(patterns, key=str), sorted(corrections, key=str))


def _save(
    connection: Connection, definition: CohortDefinition, rules: list[MatchRule], corrections: list[dict[str, Any]]
) -> Preview:
    cohort = definition.cohort
    clear(connection, "cohort", cohort)
    content = cohort_checksum(asdict(definition), [rule._asdict() for rule in rules], corrections)
    insert(connection, "ph_raw.cohort_definitions", **asdict(definition), checksum=content)
    for rule in dict.fromkeys(rules):
        insert(connection, "ph_raw.cohort_rules", cohort=cohort, **rule._asdict())
    if corrections:
        columns = {name: [row[name] or "" for row in corrections] for name in ("sample_id", "key", "value")}
        insert(connection, "ph_raw.cohort_overrides", columns, cohort=cohort)
    return Preview(connection, cohort)
