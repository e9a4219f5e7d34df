"""Stored results as typed objects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from panelhouse.analysis.vocabulary import WITH_COVARIATES, Protocol
from panelhouse.display import Block, Shown, Table
from panelhouse.results.brief import Brief

_SHOWN_METRICS = ("auc", "balanced_accuracy", "accuracy", "sensitivity", "specificity")
_OF_OTHER_OUTCOMES = ("c_index", "r2", "auc", "hazard_ratio", "mae", "correlation", "balanced_accuracy")
_MARKS = {
    "is_optimistic": "optimistic: these samples helped to choose the panel. Do not report it as accuracy.",
    "is_confounded": "confounded: covariates or a technical fact predict the label in this cohort.",
    "is_uncalibrated": "uncalibrated: levels have shifted since training, so the frozen threshold does not hold.",
    "is_stale": "stale: an input has changed since. Run the command again.",
}
_FINDINGS_SHOWN = 3
_MEMBERS_SHOWN = 25


@dataclass(frozen=True)
class StoredMetric:
    """A value with its 95% interval. A search's own score has none."""

    value: float
    ci_low: float | None
    ci_high: float | None

    def __str__(self) -> str:
        if self.ci_low is None or self.ci_high is None:
            return f"{self.value:.2f}"
        between = " to " if self.ci_low < 0 else "-"
        return f"{self.value:.2f} ({self.ci_low:.2f}{between}{self.ci_high:.2f})"


@dataclass(frozen=True)
class StoredEstimate:
    """A row of `estimates`, with its `metrics` by name."""

    run_id: int
    panel: str
    cohort: str
    train_cohort: str
    stratum: str | None
    protocol: str
    classifier: str
    is_corrected: bool
    alignment: str | None
    is_optimistic: bool
    is_confounded: bool
    is_uncalibrated: bool
    is_stale: bool
    metrics: Mapping[str, StoredMetric]


@dataclass(frozen=True)
class StoredFinding:
    """A row of `findings`."""

    cohort: str
    kind: str
    message: str


@dataclass(frozen=True)
class Result(Shown):
    """What a run found: its headlines and notes, its estimates, and the audit's findings on its cohorts."""

    run_id: int
    messages: tuple[str, ...]
    estimates: tuple[StoredEstimate, ...]
    findings: tuple[StoredFinding, ...]
    brief: Brief = field(default=Brief(), kw_only=True, repr=False)

    def blocks(self) -> Iterable[Block]:
        yield "\n".join([*(each for each in self.messages if each not in self.brief.minor), *self.brief.asked])
        shown = _main_estimates(self.estimates)
        if shown:
            yield _estimate_table(shown)
            yield "\n".join(text for mark, text in _MARKS.items() if any(getattr(e, mark) for e in shown))
        if any(estimate.protocol == Protocol.NEXT_COHORT for estimate in self.estimates):
            yield "next_cohort: the mean of the frozen transfers, with the range to expect in a new cohort."
        yield _finding_list([each for each in self.findings if each.message not in self.brief.told])
        yield self.brief.next_step


@dataclass(frozen=True)
class Panel(Result):
    """A panel with every estimate that is stored for it. `genes` has an entry for each of `features`."""

    name: str
    cohort: str
    method: str
    features: tuple[str, ...]
    genes: tuple[str | None, ...]
    parent: str | None
    is_stale: bool

    def blocks(self) -> Iterable[Block]:
        members = [f if g in (None, f) else f"{f} ({g})" for f, g in zip(self.features, self.genes, strict=True)]
        if len(members) > _MEMBERS_SHOWN:
            members[_MEMBERS_SHOWN:] = [f"... ({len(members):,} markers; the table panel_members has all)"]
        origin = f"{self.method} of {self.parent}" if self.parent else self.method
        place = f"on {self.cohort}, stale" if self.is_stale else f"on {self.cohort}"
        if self.brief.is_at_chance:
            yield "This search found nothing that is shown to hold in new samples. Its markers are no findings."
        yield f"Panel {self.name} ({origin}, {place}): {', '.join(members)}"
        yield from super().blocks()


def _main_estimates(estimates: Sequence[StoredEstimate]) -> list[StoredEstimate]:
    """Without those that a headline compares the panel with: the covariates' models, and its uncorrected twin."""
    corrected = {(each.run_id, each.protocol, each.cohort) for each in estimates if each.is_corrected}
    return [
        each
        for each in estimates
        if each.classifier not in WITH_COVARIATES
        and (each.is_corrected or (each.run_id, each.protocol, each.cohort) not in corrected)
    ]


def _estimate_table(estimates: Sequence[StoredEstimate]) -> Table:
    """Columns in which all rows agree are left out, but for the protocol."""
    keys: dict[str, Sequence[object]] = {
        "protocol": [e.protocol + (f" ({e.alignment})" if e.alignment else "") for e in estimates],
        "cohort": [e.cohort for e in estimates],
        "stratum": [e.stratum for e in estimates],
        "classifier": [e.classifier for e in estimates],
        "corrected": ["yes" if e.is_corrected else "no" for e in estimates],
    }
    columns = {k: v for k, v in keys.items() if k == "protocol" or len(set(v)) > 1}
    present = {name for estimate in estimates for name in estimate.metrics}
    shown = list(_SHOWN_METRICS)
    if "accuracy" not in present and not all(e.protocol == Protocol.SEARCH for e in estimates):
        shown = [name for name in _OF_OTHER_OUTCOMES if name in present]
    elif all("balanced_accuracy" in e.metrics for e in estimates if "accuracy" in e.metrics):
        shown.remove("accuracy")
    columns |= {name: [e.metrics.get(name) for e in estimates] for name in shown}
    columns[""] = [", ".join(mark.removeprefix("is_") for mark in _MARKS if getattr(e, mark)) for e in estimates]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _finding_list(findings: Sequence[StoredFinding]) -> str:
    lines = []
    for kind in dict.fromkeys(finding.kind for finding in findings):
        alike = [finding.message for finding in findings if finding.kind == kind]
        shown = alike if kind == "confounding" else alike[:_FINDINGS_SHOWN]
        lines += [f"- {kind}: {message}" for message in shown]
        if len(alike) > len(shown):
            lines.append(f"- {kind}: {len(alike) - len(shown)} more in the table findings.")
    return "\n".join(["Audit:", *lines]) if lines else ""
