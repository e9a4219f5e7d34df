"""Running a study from its first load to its published figures."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Any

import panelhouse.loaders
from panelhouse.errors import WarehouseError
from panelhouse.marts.builds import reading_marts
from panelhouse.names import Kind, version_of
from panelhouse.options.markers import DifferentialOptions, MetaOptions
from panelhouse.options.shared import as_path
from panelhouse.options.studies import RunOptions
from panelhouse.results.rankings import Ranking, read_differential, read_meta
from panelhouse.results.reading import read_panel, read_result
from panelhouse.results.runs import Run, save
from panelhouse.rows import checksum, column
from panelhouse.store import Store
from panelhouse.studies.figures import Figure, measure
from panelhouse.studies.file import REFUSALS, SHIPPED, Study, StudyStep, Thing, placed, read_study
from panelhouse.studies.ownership import StudyStore, contents
from panelhouse.studies.plan import Plan, plan
from panelhouse.studies.result import StudyResult
from panelhouse.studies.sandbox import Sandbox
from panelhouse.studies.steps import run_step

DEMO = SHIPPED / "demo.toml"


def run(store: Store, options: RunOptions) -> StudyResult:
    """Run a study file, or a shipped study by its name. Steps whose results are current are skipped.

    Its files are looked for in `data`; by default beside the study file, or for a shipped study in this folder.

    Returns
    -------
    StudyResult
        The steps that were done, and the panels, findings and figures of the study.

    Examples
    --------
    >>> warehouse.run("ravetti2008", data="downloads").panels
    """
    study = read_study(options.study)
    own = StudyStore(store, study.heading.name)
    try:
        return _run(own, study, options)
    finally:
        own.let_go()


def _run(store: StudyStore, study: Study, options: RunOptions) -> StudyResult:
    planned = _plan(store, study, _folder(study, options.data))
    finished, failed = _run_steps(store, planned.steps, {"threads": options.threads, "scheduler": options.scheduler})
    steps = [step for step, _ in finished]
    members, skipped = _members(steps), (*planned.skipped, *failed)
    run_id, figures = _finish(store, study, members, skipped)
    with store.reading() as connection:
        panels = tuple(read_panel(connection, name) for kind, name in members if kind == "panel")
    return StudyResult(
        study.heading.name,
        run_id,
        done=tuple(str(step) for step, is_new in finished if is_new),
        unchanged=tuple(str(step) for step, is_new in finished if not is_new),
        skipped=skipped,
        panels=panels,
        findings=read_result(store, run_id).findings,
        figures=figures,
        rankings=tuple(_rankings(store, steps)),
        _warehouse=store.path,
    )


def _rankings(store: Store, steps: Sequence[StudyStep]) -> Iterator[Ranking]:
    for step in steps:
        if step.options is DifferentialOptions:
            yield read_differential(store, step.arguments["cohort"])
        elif step.options is MetaOptions:
            yield read_meta(store, step.arguments["name"])


def _folder(study: Study, data: str | os.PathLike[str] | None) -> Path:
    if study.path == DEMO:
        return Path(panelhouse.loaders.__file__).with_name("data")
    if data is None:
        return Path.cwd() if study.path.parent == SHIPPED else study.path.parent
    folder = as_path(data).absolute()
    if not folder.is_dir():
        raise WarehouseError(f"{folder} is not a folder. Give --data the folder that holds the study's files.")
    return folder


def _plan(store: StudyStore, study: Study, folder: Path) -> Plan:
    if not store.path.exists():
        return plan(study.steps, folder, ())
    with store.reading() as connection:
        present = contents(connection)
        planned = plan(study.steps, folder, present)
        for step in planned.steps:
            if step.options.makes is Kind.PANEL and step.made in present:
                with placed(step.place):
                    store.check_panel(connection, step, present[step.made])
    return planned


def _run_steps(
    store: StudyStore, steps: Sequence[StudyStep], resources: Mapping[str, Any]
) -> tuple[list[tuple[StudyStep, bool]], list[str]]:
    """The finished steps, each with whether it had work to do, and why the others were skipped."""
    finished, skipped, announced = [], [], None
    lost: set[Thing | None] = set()
    for number, step in enumerate(steps, 1):
        reason = step.lacks(lost)
        if not reason:
            if step.method != announced:
                store.terminal.say(f"[{number}/{len(steps)}] {_with_those_alike(steps[number - 1 :])}")
                announced = step.method
            try:
                finished.append((step, run_step(store, step, resources)))
                continue
            except REFUSALS as error:
                if not step.is_optional:
                    with placed(step.place):
                        raise
                reason = str(error)
        skipped.append(f"Skipped {step}. {reason}")
        lost.add(step.made)
    return finished, skipped


def _with_those_alike(steps: Sequence[StudyStep]) -> str:
    """The first step, and how many of its command follow it."""
    first, *alike = takewhile(lambda step: step.method == steps[0].method, steps)
    return f"{first} and {len(alike)} more" if alike else str(first)


def _members(steps: Sequence[StudyStep]) -> list[Thing]:
    things = [step.made for step in steps if step.made]
    things += [thing for step in steps for _, thing in step.used]
    return [(kind, name) for kind, name in dict.fromkeys(things) if kind in ("cohort", "panel")]


def _finish(
    store: Store, study: Study, members: Sequence[Thing], skipped: Sequence[str]
) -> tuple[int, tuple[Figure, ...]]:
    """Measure the figures, and store the study unless its last run says the same."""
    heading, figures = study.heading, []
    with reading_marts(store) as connection, closing(Sandbox()) as sandbox:
        for place, published in study.published:
            with placed(place):
                figures += measure(connection, published, sandbox)
        # Sums in SQL differ in their last bits from one time to the next.
        measured = [None if figure.measured is None else f"{figure.measured:.9g}" for figure in figures]
        run = Run("study", {"study": heading.name, "checksum": checksum(study.text, skipped, measured)}, heading.seed)
        run.inputs = {thing: version_of(connection, *thing) for thing in members}
        query = "select run_id from studies inner join runs using (run_id) where study = ? and fingerprint = ?"
        earlier = column(connection, query, heading.name, run.fingerprint)
    if earlier:
        return earlier[0], tuple(figures)
    run.add(
        "studies",
        study=heading.name,
        title=heading.title or heading.name,
        description=heading.description.strip() or None,
        definition=study.text,
        skipped=list(skipped),
    )
    for kind, name in members:
        run.add("study_members", kind=kind, name=name)
    for position, figure in enumerate(figures, 1):
        run.add("published_figures", position=position, **asdict(figure))
    return save(store, run), tuple(figures)
