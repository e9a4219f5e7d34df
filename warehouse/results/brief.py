"""What the terminal stresses of a stored run, and what it leaves to the tables."""

import json
from dataclasses import dataclass
from typing import Any

from panelhouse.rows import column, records
from panelhouse.store import Connection

_MINOR = ("choice_stability", "features_set_aside", "matched_by_gene")
_USUAL_SPECIFICITY = 0.9
_NAMES = {"ppv": "PPV", "npv": "NPV"}


@dataclass(frozen=True)
class Brief:
    """`minor` are messages that are not printed, and `told` the findings that an earlier command has printed.

    `asked` are the operating points that the options named.
    """

    minor: frozenset[str] = frozenset()
    told: frozenset[str] = frozenset()
    asked: tuple[str, ...] = ()
    is_at_chance: bool = False
    next_step: str = ""


def read_brief(connection: Connection, run_id: int) -> Brief:
    [run] = records(connection, "select kind, parameters from ph_history.runs where run_id = ?", run_id)
    parameters = json.loads(run["parameters"])
    notes = records(connection, "from ph_history.run_notes where run_id = ? order by position", run_id)
    for note in notes:
        note["details"] = json.loads(note["details"])
    is_at_chance = bool(notes) and _is_at_chance(notes[0]["details"])
    return Brief(
        minor=frozenset(note["message"] for note in notes if _is_minor(note)),
        told=frozenset() if run["kind"] == "audit" else _told(connection, run_id),
        asked=_operating_points(connection, run_id, parameters),
        is_at_chance=is_at_chance,
        next_step="" if is_at_chance else _next_step(run["kind"], parameters),
    )


def _is_minor(note: dict[str, Any]) -> bool:
    """A left-out cohort has its row in the table."""
    return note["kind"] in _MINOR or note["details"].get("left_out") is not None


def _is_at_chance(headline: dict[str, Any]) -> bool:
    return headline.get("beats_chance") is False or headline.get("verdict") == "fails"


def _told(connection: Connection, run_id: int) -> frozenset[str]:
    """The audits that a command sets off are stored just before its own run."""
    query = """select message from findings where run_id < (
        select max(run_id) from ph_history.runs anti join ph_history.audits using (run_id) where run_id < ?
    )"""
    return frozenset(column(connection, query, run_id))


def _operating_points(connection: Connection, run_id: int, parameters: dict[str, Any]) -> tuple[str, ...]:
    """Of the most telling estimate in each cohort."""
    rows = records(
        connection,
        """from operating_points
        where run_id = ? and stratum is null and classifier not in ('covariates', 'combined')
        qualify estimate_id = min(estimate_id) over (partition by cohort)
        order by estimate_id, metric desc""",
        run_id,
    )
    said = []
    for row in rows:
        if row["prevalence"] is not None:
            point = f"{_NAMES[row['metric']]} at a prevalence of {row['prevalence']:g}"
        elif parameters.get("specificity") != _USUAL_SPECIFICITY:
            point = f"Sensitivity at a specificity of {row['specificity']:g}"
        else:
            continue
        if row["value"] is not None:
            limits = (
                "" if None in (row["ci_low"], row["ci_high"]) else f" ({row['ci_low']:.2f} to {row['ci_high']:.2f})"
            )
            said.append(f"{point}: {row['value']:.2f}{limits}, by {row['protocol']} in {row['cohort']}.")
    return tuple(said)


def _next_step(kind: str, parameters: dict[str, Any]) -> str:
    if kind in ("select", "panel add"):
        panel = parameters.get("name") or parameters["panel"]
        return f"Next: panelhouse validate {panel} --on COHORT, or panelhouse report --output report.html"
    if kind == "validate":
        panel = parameters["panel"]
        return f"Next: panelhouse report --output report.html, or panelhouse export {panel} --output {panel}.json"
    return ""
