"""Which outcome a definition asks for, and whether its samples give one that can be analysed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from panelhouse.analysis.errors import joined
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.errors import WarehouseError, listed
from panelhouse.marts.preview import Preview
from panelhouse.names import pairs
from panelhouse.options.inputs import DefineOptions
from panelhouse.rows import records
from panelhouse.store import Connection

LEAST = 3
MOST_CLASSES = 20
_MOST_NAMED = 10


@dataclass(frozen=True)
class Described:
    """An outcome other than two classes: its included samples in a few words, and why they do not suffice, if so."""

    counts: str
    lack: str | None


def kind_of(options: DefineOptions) -> OutcomeKind:
    """Refuses options that belong to different outcomes."""
    has_labels = bool(options.case or options.control)
    if options.horizon is not None and not (options.time and 0 < options.horizon < inf):
        raise WarehouseError("--horizon is a time above 0, in the unit of --time. Give both.")
    if options.outcome:
        if options.label or options.time or options.classes or has_labels:
            raise WarehouseError(
                "--outcome names a number. Give it without --label, --case, --control, --class, --time."
            )
        return OutcomeKind.NUMBER
    if not options.label:
        raise WarehouseError("A cohort needs --label, the attribute that gives the class or event, or else --outcome.")
    if options.classes:
        if options.time or has_labels:
            raise WarehouseError("--class names every class. Give it without --case, --control and --time.")
        _check_class_names([name for name, _ in pairs("--class", options.classes)])
        return OutcomeKind.SEVERAL_CLASSES
    if options.time and not options.case:
        raise WarehouseError("With --time, --case gives the labels of the event, and --control those of the censored.")
    if not has_labels:
        raise WarehouseError("A cohort needs --case and --control values, or one of them if it has one class.")
    return OutcomeKind.TIME_TO_EVENT if options.time else OutcomeKind.TWO_CLASSES


def _check_class_names(given: list[str]) -> None:
    names = sorted(set(given))
    if not 3 <= len(names) <= MOST_CLASSES or len({name.casefold() for name in names} - {""}) < len(names):
        raise WarehouseError(
            f"--class needs 3 to {MOST_CLASSES} names that differ in more than letter case, not {listed(names)}. "
            "For two classes, use --case and --control."
        )


def check_outcomes(connection: Connection, preview: Preview, kind: OutcomeKind, key: str) -> None:
    """Refuse a time or number that cannot be read, and a sample in two classes. `key` is the attribute that has it."""
    rows = records(
        connection,
        f"""select sample_id, label, is_labelled, written_time, time, classes
        from {preview.table("int_sample_facts")} where failed_filter is null order by sample_id""",
    )
    if kind != OutcomeKind.SEVERAL_CLASSES:
        check_commas(rows, "label" if kind == OutcomeKind.NUMBER else "written_time", key)
    remedy = f"Correct them with --overrides, or leave them out with --where '{key}>=0'."
    if kind == OutcomeKind.TIME_TO_EVENT:
        faulty = [row for row in rows if row["is_labelled"] and (row["time"] is None or row["time"] < 0)]
        if faulty:
            named = _named(faulty, "written_time")
            raise WarehouseError(f"'{key}' must be a time of 0 or more, and is not for {named}. {remedy}")
    elif kind == OutcomeKind.NUMBER:
        faulty = [row for row in rows if row["label"] is not None and not row["is_labelled"]]
        if faulty:
            raise WarehouseError(
                f"'{key}' must be a number, and is text for {_named(faulty, 'label')}. Correct them with --overrides, "
                "or leave them out with --where. For categories, use --label."
            )
    elif faulty := [row for row in rows if len(row["classes"] or ()) > 1]:
        raise WarehouseError(
            f"{_named(faulty, 'label')} would be in several classes, such as {joined(sorted(faulty[0]['classes']))}. "
            "Make the patterns of --class narrower."
        )


def check_none_censored(connection: Connection, preview: Preview) -> None:
    """Without --control the censored would be left out, and every risk would be too high."""
    rows = records(
        connection,
        f"""select sample_id, label from {preview.table("int_sample_facts")}
        where failed_filter is null and label is not null and not is_labelled and time is not null
        order by sample_id""",
    )
    if rows:
        raise WarehouseError(
            f"{_named(rows, 'label')} have a time, but not the event. Give the labels of the censored with --control, "
            "or leave them out with --where."
        )


def check_commas(rows: Sequence[dict[str, object]], column: str, key: str) -> None:
    """A comma is read as the decimal sign, which takes a value in which it cannot part thousands."""
    with_comma = [row for row in rows if row["is_labelled"] and "," in str(row[column])]
    if with_comma and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", str(row[column])) for row in with_comma):
        raise WarehouseError(
            f"In '{key}', a comma may be the decimal sign or part thousands: {_named(with_comma, column)}. "
            "Write these without one, in the file or with --overrides."
        )


def _named(rows: Sequence[dict[str, object]], column: str) -> str:
    named = ", ".join(f"{row['sample_id']} ({row[column] or 'missing'})" for row in rows[:_MOST_NAMED])
    return named if len(rows) <= _MOST_NAMED else f"{named} and {len(rows) - _MOST_NAMED:,} more"


def describe_outcome(connection: Connection, preview: Preview) -> Described | None:
    """None for two classes."""
    [cohort] = records(connection, f"from {preview.table('stg_cohorts')}")
    included = f"(from {preview.table('samples')} where exclusion_code is null)"
    [found] = records(
        connection,
        f"""select count(*) as n, count(*) filter (is_case) as n_events, max(time) as longest,
        quantile_disc(time, 0.5) filter (is_case) as median, min(time) filter (is_case) as first,
        min(outcome_value) as low, max(outcome_value) as high from {included}""",
    )
    n, widen = found["n"], "Widen --where; --no-adjust keeps samples that lack age or sex."
    if cohort["outcome"] == OutcomeKind.TIME_TO_EVENT:
        counts = f"{found['n_events']} events, {n - found['n_events']} censored"
        if found["n_events"] < LEAST:
            return Described(counts, f"It needs at least {LEAST} events. Check --case. {widen}")
        horizon = cohort["horizon"] or found["median"]
        lack = None
        if found["first"] == found["longest"]:
            lack = f"No sample is followed past the first event, at {found['first']:g}. Check --time."
        elif cohort["horizon"] and not found["first"] <= horizon < found["longest"]:
            lack = f"--horizon must be from the first event ({found['first']:g}) to below {found['longest']:g}."
        return Described(f"{counts} (risks are by {cohort['time_key']} = {horizon:g})", lack)
    if cohort["outcome"] == OutcomeKind.NUMBER:
        if n < 2 * LEAST:
            return Described(f"{n} samples with a number", f"It needs at least {2 * LEAST}. {widen}")
        counts = f"{n} samples with {cohort['label_key']} from {found['low']:g} to {found['high']:g}"
        is_constant = found["low"] == found["high"]
        return Described(counts, "A constant cannot be predicted. Give another --outcome." if is_constant else None)
    if cohort["outcome"] == OutcomeKind.SEVERAL_CLASSES:
        rules = preview.table("stg_cohort_rules")
        members = connection.execute(
            f"""select class_name, coalesce(list(sample_id order by sample_id) filter (sample_id is not null), [])
            from (select distinct stratum as class_name from {rules} where purpose = 'class')
            left join {included} using (class_name) group by 1 order by 1"""
        ).fetchall()
        small = [f"{name} has {' and '.join(ids) or 'none'}" for name, ids in members if len(ids) < LEAST]
        lack = (
            f"Folds need at least {LEAST} of each class, and {joined(small)}. Merge it with another, or leave it out."
        )
        return Described(", ".join(f"{len(ids)} {name}" for name, ids in members), lack if small else None)
    return None
