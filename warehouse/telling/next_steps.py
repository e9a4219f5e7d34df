"""The command that a terminal suggests after each. Words in capitals are the user's to fill in."""

from collections.abc import Sequence
from typing import Any

from panelhouse import names
from panelhouse.analysis.vocabulary import Protocol
from panelhouse.options import estimates, inputs, markers, models, panels, studies
from panelhouse.options.declaration import Options
from panelhouse.rows import column
from panelhouse.shell import command_line
from panelhouse.store import Store

_REPORT = ("report", "--output", "report.html")


def next_step(store: Store, options: Options, result: Any) -> str:
    arguments = _arguments(store, options, result)
    return f"Next: {command_line(*arguments, warehouse=store.path)}" if arguments else ""


def _arguments(store: Store, options: Options, result: Any) -> Sequence[str]:
    match options:
        case inputs.LoadTableOptions(dry_run=False):
            return "describe", result.name
        case inputs.LoadGeoOptions():
            return "describe", result[0].name
        case inputs.DescribeOptions(name=str(name)) if _kind(store, name, options.kind) == names.Kind.DATASET:
            return "define", name, "--label", "KEY", "--case", "VALUE", "--control", "VALUE"
        case inputs.DefineOptions():
            return (
                ("validate", "PANEL", "--on", result.name) if result.has_one_class else _on_cohort(store, result.name)
            )
        case markers.DifferentialOptions():
            return "select", options.cohort, "--name", "PANEL"
        case markers.MetaOptions():
            others = [word for cohort in options.cohorts[1:] for word in ("--with", cohort)]
            return "select", options.cohorts[0], *others, "--name", "PANEL"
        case panels.SelectOptions() | panels.PanelAddOptions() | panels.PanelCoreOptions() | panels.PanelDropOptions():
            return _on_panel(store, result)
        case estimates.ValidateOptions() | estimates.CompareOptions() | estimates.BaselineOptions():
            return _REPORT
        case studies.RunOptions():
            return "report", result.name, "--output", "report.html"
        case models.ExportOptions() | models.CalibrateOptions():
            return "predict", str(result.path), "FILE"
    return ()


def _kind(store: Store, name: str, kind: str | None) -> str:
    with store.reading() as connection:
        return names.kind_of(connection, name, kind)


def _on_cohort(store: Store, cohort: str) -> Sequence[str]:
    with store.reading() as connection:
        is_seen = column(connection, "select 1 from quality_checks where cohort = ?", cohort)
    return ("select", cohort, "--name", "PANEL") if is_seen else ("qc", cohort)


def _on_panel(store: Store, panel: Any) -> Sequence[str]:
    """A test in another cohort of its outcome, if there is one that the panel has not seen."""
    query = """select cohort from ph_raw.cohort_definitions
        where outcome = (select outcome from ph_raw.cohort_definitions where cohort = $1)
            and cohort not in (select name from run_inputs where run_id = $2 and kind = 'cohort')
            and cohort not in (select chosen_on from panel_choosers where panel = $3)"""
    with store.reading() as connection:
        others = column(connection, query, panel.cohort, panel.run_id, panel.name)
    if others:
        return "validate", panel.name, "--on", others[0] if len(others) == 1 else "COHORT"
    is_estimated = any(each.protocol != Protocol.SEARCH for each in panel.estimates)
    return _REPORT if is_estimated else ("validate", panel.name)
