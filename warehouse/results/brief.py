"""What is read of a stored run in order to show it, beside its messages, estimates and findings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from panelhouse.analysis.vocabulary import FindingKind
from panelhouse.rows import column, records
from panelhouse.store import Connection
from panelhouse.telling.phrases import cut_at, with_limits

_USUAL_SPECIFICITY = 0.9


class Said(NamedTuple):
    """A row of `run_notes`. A run of format 1 has its messages only."""

    kind: str
    message: str
    details: Mapping[str, Any]

    @property
    def confounding(self) -> Mapping[str, Any] | None:
        """The values of the `Confounded` note that this is or holds."""
        if self.kind in ("confounded", "technically_confounded"):
            return self.details
        return self.details["confounded"] if self.kind == "nested_result" else None


@dataclass(frozen=True)
class Brief:
    """`told` are the findings that a note of this run or an earlier command has said.

    `asked` answers the options that name a cut or an operating point. `pooled` are the cohorts that were joined.
    """

    notes: tuple[Said, ...] = ()
    told: frozenset[str] = frozenset()
    asked: tuple[str, ...] = ()
    pooled: tuple[tuple[str, ...], ...] = ()
    warehouse: Path | None = None
    is_full: bool = False


def read_brief(connection: Connection, run_id: int) -> Brief:
    [run] = records(connection, "from ph_history.runs where run_id = ?", run_id)
    rows = records(connection, "from ph_history.run_notes where run_id = ?", run_id)
    known = {row["message"]: Said(row["kind"], row["message"], json.loads(row["details"])) for row in rows}
    notes = tuple(known.get(message, Said("", message, {})) for message in run["messages"])
    panels = records(
        connection,
        """select cohort, pooled_with, threshold from ph_history.panels
        semi join (from ph_history.run_inputs where run_id = ? and kind = 'panel') using (checksum)
        order by run_id desc""",
        run_id,
    )
    cut = _cut(connection, run_id, panels[0]["threshold"]) if run["kind"] != "compare" and panels else []
    is_audit = run["kind"] == "audit"
    return Brief(
        notes,
        told=frozenset() if is_audit else frozenset([*_told_before(connection, run_id), *_told_by(connection, notes)]),
        asked=(*cut, *_operating_points(connection, run_id, json.loads(run["parameters"]))),
        pooled=tuple((each["cohort"], *each["pooled_with"]) for each in panels if each["pooled_with"]),
        warehouse=path_of(connection),
        is_full=is_audit,
    )


def path_of(connection: Connection) -> Path:
    [path] = column(connection, "select path from duckdb_databases() where database_name = current_database()")
    return Path(path)


def _told_before(connection: Connection, run_id: int) -> list[str]:
    """By a command that prints findings and has read their cohorts. An audit that one sets off prints nothing."""
    query = """with earlier as (
        select run_id, list(name) as cohorts from ph_history.run_inputs
        where kind = 'cohort' and run_id < ? and run_id not in (
            select run_id from ph_history.audits
            union select run_id from ph_history.runs where kind in ('export', 'predict', 'qc')
        )
        group by run_id
    )
    select message from ph_history.findings join ph_history.audits using (run_id)
    semi join earlier on earlier.run_id > findings.run_id
        and list_has_all(earlier.cohorts, [audits.cohort, coalesce(audits.other_cohort, audits.cohort)])"""
    return column(connection, query, run_id)


def _told_by(connection: Connection, notes: Sequence[Said]) -> Iterator[str]:
    """A note that a cohort is confounded says what the audit found of the same facts."""
    said = [note.confounding for note in notes if note.confounding]
    for finding in records(connection, "from findings where kind = ?", FindingKind.CONFOUNDING) if said else ():
        cohort, subject = finding["cohort"], finding["subject"]
        for each in said:
            is_there = each["cohort"] == cohort or each["cohort"].endswith(f" ({cohort})")
            if is_there and {subject, subject.partition(" (")[0]} & set(each["covariates"]):
                yield finding["message"]


def _cut(connection: Connection, run_id: int, rule: str | None) -> list[str]:
    """Only the run that fitted the panel's model has its value."""
    if rule is None:
        return []
    for equation in records(connection, "from ph_history.model_equations where run_id = ?", run_id):
        return [cut_at(equation["threshold"], rule, is_log_odds=equation["is_log_odds"])]
    return [f"The cut is set for {rule} in the training samples."]


def _operating_points(connection: Connection, run_id: int, parameters: dict[str, Any]) -> Iterator[str]:
    """Of the most telling estimate in each cohort."""
    rows = records(
        connection,
        """from operating_points
        where run_id = ? and stratum is null and classifier not in ('covariates', 'combined') and value is not null
        qualify estimate_id = min(estimate_id) over (partition by cohort)
        order by estimate_id, metric desc""",
        run_id,
    )
    points: dict[str, list[str]] = {}
    for row in rows:
        if row["prevalence"] is not None:
            point, metric = f"a prevalence of {row['prevalence']:g}", row["metric"].upper()
        elif parameters.get("specificity") != _USUAL_SPECIFICITY:
            point, metric = f"a specificity of {row['specificity']:g}", row["metric"]
        else:
            continue
        values = points.setdefault(f"At {point}, by {row['protocol']} in {row['cohort']}", [])
        values.append(f"{metric} {with_limits(row['value'], row['ci_low'], row['ci_high'])}")
    return (f"{point}: {', '.join(values)}." for point, values in points.items())
