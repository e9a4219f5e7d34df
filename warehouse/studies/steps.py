"""Running one step, unless its work is already stored."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from panelhouse import names
from panelhouse.inputs.restating import Restated
from panelhouse.inputs.slots import Loaded
from panelhouse.loaders.files import source_of
from panelhouse.options.declaration import InStudy
from panelhouse.rows import checksum, column, delete, insert
from panelhouse.studies.file import StudyStep
from panelhouse.studies.ownership import StudyStore, contents


def run_step(store: StudyStore, step: StudyStep, resources: Mapping[str, Any]) -> bool:
    """Whether there was anything to do. `resources` are the threads and the scheduler."""
    accepted = step.options.declarations
    settings = {key: value for key, value in {**resources, "reuse": True, "replace": True}.items() if key in accepted}
    if "reuse" in accepted:
        before = store.n_runs_written
        step.call(store, step.options(**step.arguments, **settings))
        return store.n_runs_written > before
    fingerprint = _fingerprint(store, step)
    if store.path.exists() and _is_finished(store, fingerprint):
        return False
    options = step.options(**_without_alternatives(store, step), **settings)
    store.let_go()
    result = step.call(store, options)
    results = result if isinstance(result, list) else [result]
    for each in results:
        store.terminal.say("  " + str(each).partition("\n")[0])
    _record(store, fingerprint, str(step.options.makes), [each.name for each in results])
    return not all(isinstance(each, Loaded) and not each.is_changed for each in results)


def _without_alternatives(store: StudyStore, step: StudyStep) -> dict[str, Any]:
    """The arguments, with the first that the dataset has of each list of attributes."""
    arguments = dict(step.arguments)
    for field in step.given:
        if field.option.in_study is InStudy.ALTERNATIVES:
            query = "select distinct key from sample_attributes where dataset = ?"
            with store.reading() as connection:
                dataset = arguments.get("dataset") or Restated.read(connection, arguments["like"]).options["dataset"]
                present = column(connection, query, dataset)
            listed = arguments[field.name] or [""]
            arguments[field.name] = next((key for key in listed if key.lower() in present), listed[0])
    return arguments


def _fingerprint(store: StudyStore, step: StudyStep) -> str:
    """Files count by their bytes, wherever they lie. An address counts as it is written, as in the download cache."""
    files = {key: value for key, value in step.arguments.items() if isinstance(value, Path)}
    if files:
        store.let_go()  # they may be large
    arguments = {**step.arguments, **{key: source_of(path).checksum for key, path in files.items()}}
    inputs = []
    if step.used:
        with store.reading() as connection:
            inputs = [names.version_of(connection, *thing) for _, thing in step.used]
    return checksum(step.method, arguments, inputs, version("panelhouse"))


def _is_finished(store: StudyStore, fingerprint: str) -> bool:
    query = "select kind, name, checksum from ph_raw.finished_steps where fingerprint = ?"
    with store.reading() as connection:
        made, present = connection.execute(query, [fingerprint]).fetchall(), contents(connection)
    return bool(made) and all(present.get((kind, name)) == content for kind, name, content in made)


def _record(store: StudyStore, fingerprint: str, kind: str, made: list[str]) -> None:
    with store.writing() as connection:
        present = contents(connection)
        delete(connection, "ph_raw.finished_steps", fingerprint=fingerprint)
        rows = {"name": made, "checksum": [present[kind, name] for name in made]}
        insert(connection, "ph_raw.finished_steps", rows, fingerprint=fingerprint, kind=kind)
