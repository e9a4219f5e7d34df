"""The three phases of an analysis: read the inputs, compute with the file closed, store the results."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from panelhouse import names
from panelhouse.analysis import progress
from panelhouse.analysis.cohort import Cohort, pool_cohorts
from panelhouse.analysis.pipeline.preprocessing import Adjustment
from panelhouse.analysis.tasks import running_on
from panelhouse.commands.auditing import Pairs, audit_cohorts, stored_matches
from panelhouse.commands.matching import matched, projected
from panelhouse.errors import WarehouseError, listed
from panelhouse.marts.arrays import Stored, read_cohort
from panelhouse.marts.builds import reading_marts
from panelhouse.options.declaration import Options
from panelhouse.results.runs import Run, save
from panelhouse.rows import column
from panelhouse.store import Connection, Store

_GEO_SAMPLE = re.compile(r"GSM\d+")


@dataclass(frozen=True)
class Training:
    """The samples that a panel is selected and trained on: one cohort, or several pooled."""

    parts: tuple[Stored, ...]
    cohort: Cohort
    adjustment: Adjustment

    def columns(self, features: Sequence[str]) -> list[int]:
        index = {feature: column for column, feature in enumerate(self.cohort.feature_ids.tolist())}
        if absent := [feature for feature in features if feature not in index]:
            raise WarehouseError(
                f"{listed(absent)} is not among the candidate features of '{self.cohort.name}'. Use a panel without it."
            )
        return [index[feature] for feature in features]


class Job:
    """One command's run, with the audits that it sets off."""

    def __init__(self, store: Store, options: Options) -> None:
        self.store = store
        self.run = Run(options.command, options.parameters(), getattr(options, "seed", None))
        self.cohorts: dict[str, Stored] = {}
        self._running_on = {name: getattr(options, name, None) for name in ("threads", "scheduler")}
        self._may_reuse = getattr(options, "reuse", False)
        self._matches: dict[tuple[str, str], Pairs] = {}
        self._audits: list[Run] = []

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with reading_marts(self.store) as connection:
            self.store.require_writable(connection)
            yield connection

    def use(self, connection: Connection, kind: str, *used: str | None) -> None:
        """Record that the results depend on these things, which must exist."""
        for name in used:
            if name is not None:
                self.run.inputs[kind, name] = names.version_of(connection, kind, name)

    def read_or_reuse(self, connection: Connection, *, also: Collection[str] = ()) -> int | None:
        """The id of an earlier run to reuse; else None, with every cohort in use, and those of `also`, read."""
        used = [name for kind, name in self.run.inputs if kind == "cohort"]
        if len(used) > 1:
            self.use(connection, "gene names", "hgnc")
        if self._may_reuse and (earlier := self.run.earlier(connection)):
            return earlier
        self.cohorts = {name: read_cohort(connection, name) for name in dict.fromkeys([*used, *also])}
        self._matches = stored_matches(connection, self.cohorts)
        return None

    @contextmanager
    def computing(self) -> Iterator[None]:
        with (
            self.store.terminal.progress() as listener,
            progress.listening(listener),
            running_on(**self._running_on),
        ):
            yield

    def save(self) -> int:
        return save(self.store, *self._audits, self.run)

    def matches(self, cohort: str, other: str) -> Pairs:
        """The pairs of samples that are one specimen or one donor. It takes an audit, unless one is stored."""
        if (cohort, other) not in self._matches:
            run, pairs = audit_cohorts(self.cohorts[cohort], self.cohorts[other])
            self._audits.append(run)
            self._matches[other, cohort] = [(second, first) for first, second in pairs]
            self._matches[cohort, other] = pairs
        return self._matches[cohort, other]

    def linked(self, name: str) -> Cohort:
        """A cohort's included samples, where repeats of one specimen count as one subject."""
        return _link(self.cohorts[name].included, self.matches(name, name))

    def training(self, cohorts: Sequence[str], *, adjusts_batches: bool) -> Training:
        first, *others = parts = tuple(self.cohorts[name] for name in cohorts)
        adjustment = replace(first.adjustment, batches=adjusts_batches)
        if not others:
            return Training(parts, self.linked(first.name), adjustment)
        features, groups = matched(first, others)
        if not features:
            raise WarehouseError(
                f"{listed(cohorts)} have no feature or gene in common. Load them with --platform or --features."
            )
        pooled = pool_cohorts(
            [projected(self.linked(part.name), each, features) for part, each in zip(parts, groups, strict=True)],
            name="+".join(cohorts),
        )
        for other in others:
            self.compare_scales(first, other)
        adjusted = pooled.covariates if adjustment.covariates else ()
        if lost := sorted({name for part in parts for name in part.corrected_for if name not in adjusted}):
            self.run.messages.append(
                f"Note: {pooled.name} is not corrected for {listed(lost)}, as not all its cohorts are."
            )
        pairs = [
            (f"{one.name}:{a}", f"{other.name}:{b}")
            for one, other in combinations(parts, 2)
            for a, b in self._related_pairs(one.name, one.dataset, one.included.sample_ids.tolist(), other)
        ]
        return Training(parts, _link(pooled, pairs), adjustment)

    def compare_scales(self, first: Stored, second: Stored) -> None:
        """Say so if two cohorts were put on their scales by different rules. Only the user knows their units."""
        if first.scale != second.scale:
            self.run.messages.append(
                f"Note: {first.name} has the scale {first.scale} and {second.name} has {second.scale}. If their "
                "files are in the same unit, define both with the same --scale."
            )

    def related(self, cohort: str, dataset: str, sample_ids: Collection[str], target: Stored) -> set[str]:
        """The samples of `target` that are, or share a specimen or subject with, these samples of `cohort`."""
        found = {other for _, other in self._related_pairs(cohort, dataset, sample_ids, target)}
        linked = self.linked(target.name)
        subjects = linked.subject_codes()
        alike = np.isin(subjects, subjects[np.isin(linked.sample_ids, list(found))])
        return found | set(linked.sample_ids[alike].tolist())

    def _related_pairs(self, cohort: str, dataset: str, sample_ids: Collection[str], target: Stored) -> Pairs:
        given, source = set(sample_ids), self.cohorts.get(cohort)
        pairs = [(i, i) for i in sorted(given) if dataset == target.dataset or _GEO_SAMPLE.fullmatch(i)]
        if source is not None and source is not target:
            pairs += [pair for pair in self.matches(cohort, target.name) if pair[0] in given]
        if dataset == target.dataset:
            subjects = target.subjects or (source.subjects if source else {})
            first_of = {subjects[i]: i for i in sorted(given) if i in subjects}
            pairs += [(first_of[subject], i) for i, subject in subjects.items() if subject in first_of]
        return pairs


def pool_features(connection: Connection, pool: str, cohort: str) -> set[str]:
    features = set(
        column(connection, "select feature_id from pool_features where pool = ? and cohort = ?", pool, cohort)
    )
    if not features:
        raise WarehouseError(
            f"No feature of '{cohort}' measures a gene of the pool '{pool}'. If its features are not mapped to "
            "genes, load the dataset with --platform or --features."
        )
    return features


def _link(cohort: Cohort, pairs: Pairs) -> Cohort:
    row = {sample: index for index, sample in enumerate(cohort.sample_ids.tolist())}
    return cohort.linked([(row[a], row[b]) for a, b in pairs if a in row and b in row])
