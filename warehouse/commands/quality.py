"""`qc`: a first look at a cohort, as tables and one page."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from panelhouse import names
from panelhouse.analysis.audit.attributes import undeclared
from panelhouse.analysis.outcomes import Number
from panelhouse.analysis.quality.attributes import Inseparable, is_inseparable, typed
from panelhouse.analysis.quality.components import known
from panelhouse.analysis.quality.review import group_of_each, review
from panelhouse.analysis.vocabulary import Scale, ValueKind
from panelhouse.commands.auditing import candidate_attributes
from panelhouse.commands.job import Job
from panelhouse.commands.quality_actions import actions_for, file_stem
from panelhouse.display import Block, Picture, Shown, Table
from panelhouse.errors import WarehouseError
from panelhouse.inputs.keys import Keys
from panelhouse.inputs.restating import Restated
from panelhouse.marts.arrays import Stored
from panelhouse.options.quality import QcOptions
from panelhouse.query import replacing
from panelhouse.report.commands import html_path
from panelhouse.report.quality_page import read_quality_page
from panelhouse.results.quality_rows import add_review
from panelhouse.rows import column
from panelhouse.shell import command_line
from panelhouse.store import Connection, Store

Attributes = Mapping[str, NDArray[Any]]

_MOST_DIAGNOSES = 7
_MOST_ATTRIBUTES = 4


@dataclass(frozen=True)
class Quality(Shown):
    """What `qc` found, the page at `path` that shows it, and the command lines that act on it.

    `explained` has the attributes that explain most of the first components.
    """

    run_id: int
    messages: tuple[str, ...]
    path: Path
    commands: tuple[str, ...]
    explained: Table
    _warehouse: Path | None = field(default=None, repr=False)

    def pictures(self) -> Iterable[Picture]:
        from panelhouse.telling.pictures import of_runs  # only a notebook pays for matplotlib

        return of_runs(self._warehouse, self.run_id)

    def blocks(self) -> Iterable[Block]:
        answer, *others = self.messages
        yield answer
        if self.explained.rows:
            yield self.explained
        tabled = tuple(f"'{attribute}' explains " for attribute, *_ in self.explained.rows)
        yield "\n".join(message for message in others if not message.startswith(tabled))
        yield f"Wrote {self.path}. The table sample_quality has each sample."
        if self.commands:
            yield "\n  ".join(["Next:", *self.commands])


def qc(store: Store, options: QcOptions) -> Quality:
    """Measure each sample's level, gaps and principal components, and write one self-contained HTML page.

    The results are in `sample_quality` and `component_attributes`. Nothing about the cohort is changed.

    Returns
    -------
    Quality
        What stands out, the page's path and the commands that act on it.

    Examples
    --------
    >>> warehouse.qc("discovery", by="site").commands
    """
    path = html_path(options.output or f"qc-{file_stem(options.cohort)}.html")
    with replacing(store, path) as draft:
        run_id = _run(Job(store, options), options)
        with store.reading() as connection:
            page = read_quality_page(connection, options.cohort, store.path)
            [messages] = column(connection, "select messages from runs where run_id = ?", run_id)
            query = "select arguments from quality_actions where run_id = ? order by position"
            actions = column(connection, query, run_id)
            explained = _explained(connection, run_id)
        draft.write_text(page.html(), encoding="utf-8")
    commands = tuple(command_line(*arguments, warehouse=store.path) for arguments in actions)
    return Quality(run_id, tuple(messages), path, commands, explained, store.path)


def _explained(connection: Connection, run_id: int) -> Table:
    query = """select attribute, list(share_explained order by component) from ph_history.component_attributes
        where run_id = ? and position <= ? group by attribute, position order by position"""
    rows = [
        (attribute, *(None if share is None else f"{share:z.0%}" for share in shares))
        for attribute, shares in connection.execute(query, [run_id, _MOST_ATTRIBUTES]).fetchall()
    ]
    query = "select share_of_variance from ph_history.principal_components where run_id = ? order by component"
    headings = [f"PC{number} ({share:.0%})" for number, share in enumerate(column(connection, query, run_id), 1)]
    return Table(["explained by", *headings], rows)


def _run(job: Job, options: QcOptions) -> int:
    with job.reading() as connection:
        job.use(connection, "cohort", options.cohort)
        job.use(connection, "gene names", "hgnc")
        definition = Restated.read(connection, options.cohort)
        keys = Keys(connection, definition.options["dataset"], definition.overridden_keys)
        by = [keys.named(key) for key in options.by]
        taken = {*names.versions(connection, "cohort"), *names.versions(connection, "panel")}
        earlier = job.read_or_reuse(connection)
    if earlier:
        return earlier

    stored, run = job.cohorts[options.cohort], job.run
    cohort, outcome_key = stored.included, definition.outcome_key
    technical_keys = {*undeclared(replace(cohort, strata=None), candidate_attributes(stored))}
    attributes = _attributes(stored, definition, technical_keys, by)
    with job.computing():
        is_linear = stored.scale == Scale.NONE and stored.value_kind != ValueKind.LOGARITHMS
        found = review(
            cohort, stored.recipe, attributes, outcome_key=outcome_key, genes=stored.genes, standardise=is_linear
        )
    inseparable = [key for key in found.leading if key in technical_keys and is_inseparable(cohort, attributes[key])]
    run.notes += [*found.notes, *map(Inseparable, inseparable)]
    others = [key for key in dict.fromkeys([*found.leading[:1], *by]) if key != outcome_key]
    colours = {key: attributes[key] for key in (*others, outcome_key)}
    labels = stored.labels[stored.is_included]
    if len(set(labels)) <= _MOST_DIAGNOSES and not isinstance(cohort.outcome, Number):
        colours[outcome_key] = labels
    add_review(run, stored, found, colours, is_standardised=is_linear)
    for position, action in enumerate(actions_for(cohort, found, definition, attributes, technical_keys, taken), 1):
        run.add("quality_actions", position=position, **action._asdict())
    return job.save()


def _attributes(stored: Stored, definition: Restated, technical: Collection[str], by: Sequence[str]) -> Attributes:
    """Of the included samples. Those that the definition gives a role are read as it reads them."""
    cohort, options = stored.included, definition.options
    attributes = {
        key: typed(texts[stored.is_included], is_technical=key in technical) for key, texts in stored.attributes.items()
    }
    facts = {**cohort.background, **cohort.covariates, "batch": cohort.batches}
    for name, values in facts.items():
        if values is not None:
            key = options[name] if name in ("age", "sex", "batch") else None
            attributes[key or name] = values
    is_number = isinstance(cohort.outcome, Number)
    attributes[definition.outcome_key] = cohort.outcome.target if is_number else group_of_each(cohort)
    features = {feature.lower(): index for feature, index in stored.columns.items()}
    for key in by:
        if key not in attributes and key in features:
            attributes[key] = cohort.values[:, features[key]]
        if key not in attributes or not known(attributes[key]).any():
            raise WarehouseError(f"'{key}' cannot colour the samples of '{stored.name}'. Give --by another attribute.")
    return attributes
