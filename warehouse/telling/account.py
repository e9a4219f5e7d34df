"""A run as it is shown. Each thing is said in one place: the answer, the table, its key, or the remarks."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from panelhouse.analysis.errors import joined
from panelhouse.analysis.vocabulary import FindingKind, Metric, Protocol
from panelhouse.display import Block
from panelhouse.results.brief import Brief, Said
from panelhouse.results.stored import StoredEstimate, StoredFinding
from panelhouse.telling import findings
from panelhouse.telling.chance import CHANCE, may_be_chance
from panelhouse.telling.estimates import MARKS, marks_of, most_telling, of_the_panel, table_of
from panelhouse.telling.openings import INSEPARABLE, OPTIMISTIC, SHIFTED, parted
from panelhouse.telling.phrases import METRICS, counted, unpooled, with_limits

_SUMMARY = "next_cohort_result"
_OF_ONE_ESTIMATE = ("nested_result", "transfer_result", "outcome_transfer_result", "one_class_result")
_OTHER_ANSWERS = ("among_signatures", "compared", "differential_result", "meta_result", "enriched")
_ASKED_FOR = ("permutation_result", "pool_rank")
_DETAILS = ("panel_on_cohort", "price_of_size", "choice_stability", "features_set_aside", "matched_by_gene", "audited")
_SAID_BY_SELECT = ("pool_not_corrected",)
_REFITS = (Protocol.LOOCV, Protocol.HOLDOUT, Protocol.KFOLD)
_NOTHING_FOUND = "This search found nothing that is shown to hold in new samples. Its markers are no findings."


class Account:
    """`members` is the line that names a panel's markers."""

    def __init__(
        self,
        run_id: int,
        estimates: Sequence[StoredEstimate],
        found: Sequence[StoredFinding],
        brief: Brief,
        members: str,
    ) -> None:
        self._run_id, self._findings, self._brief, self._members = run_id, found, brief, members
        self._estimates = of_the_panel(estimates)
        summaries = self._of_kinds(_SUMMARY)
        self._headlines = summaries or self._of_kinds(*_OF_ONE_ESTIMATE, *_OTHER_ANSWERS)
        self._is_summarised = bool(summaries)

    def blocks(self, table: Block = "") -> Iterator[Block]:
        """`table` is for a result without estimates."""
        brief = self._brief
        yield self._lead()
        yield table_of(self._rows, brief.pooled, is_full=brief.is_full) if self._rows else table
        yield self._lines(*self._key())
        yield self._lines(*self._remarks())
        yield findings.each_kind(self._findings) if brief.is_full else findings.gravest(self._new_findings())

    def _lead(self) -> str:
        """The answer, and then the markers and what the options asked for."""
        answer = [parted(note.message, SHIFTED)[0] for note in self._headlines] or [self._answer_without_headline()]
        if self._members and any(_is_at_chance(note.details) for note in self._headlines):
            answer.insert(0, _NOTHING_FOUND)
        places = self._of_kinds("panel_on_cohort")
        if self._headlines and len(places) == 1:
            answer[0] = f"{places[0].message} {answer[0]}"
        tests = [note.message for note in self._of_kinds(*_ASKED_FOR)]
        return self._lines(*answer, self._members, *tests, *self._brief.asked)

    def _of_kinds(self, *kinds: str) -> list[Said]:
        return [note for note in self._brief.notes if note.kind in kinds]

    def _lines(self, *lines: str) -> str:
        return unpooled("\n".join(filter(None, lines)), self._brief.pooled)

    @cached_property
    def _rows(self) -> list[StoredEstimate]:
        """A search's own score only for want of another, and no summary that is the headline."""
        if self._brief.is_full:
            return self._estimates
        rows = [each for each in self._estimates if each.protocol != Protocol.SEARCH] or self._estimates
        headline = (self._run_id, Protocol.NEXT_COHORT) if self._is_summarised else None
        return [each for each in rows if each.is_stale or (each.run_id, each.protocol) != headline]

    def _answer_without_headline(self) -> str:
        for audit in self._of_kinds("audited"):
            n_found = len(self._findings)
            found = f"has {counted(n_found, 'finding')}" if n_found else "finds nothing"
            return f"The audit of {joined(audit.details['cohorts'])} {found}."
        return _in_a_sentence(self._estimates) if self._estimates else ""

    def _key(self) -> Iterator[str]:
        """What the table's words mean, unless the answer has said it."""
        answer = " ".join(note.message for note in self._headlines)
        marks = {mark for each in self._rows for mark in marks_of(each)}
        protocols = {each.protocol for each in self._rows}
        refits = [protocol for protocol in _REFITS if protocol in protocols]
        if refits and Protocol.TRANSFER in protocols:
            yield f"{', '.join(refits)}: the same markers, with the model refitted in that cohort."
        if Protocol.NEXT_COHORT in protocols:
            yield "next_cohort: the mean of the frozen transfers, with the range to expect in a new cohort."
        causes = [note.confounding for note in self._brief.notes if note.confounding]
        unsaid = [cause for cause in causes if f"{cause['cohort']} {INSEPARABLE}" not in answer]
        if unsaid:
            yield _confounded(unsaid, self._brief.pooled)
        if causes:
            marks.discard("confounded")
        shifts = [parted(note.message, SHIFTED)[1] for note in self._headlines]
        if any(shifts):
            marks.discard("uncalibrated")
            yield from dict.fromkeys(shifts)
        if OPTIMISTIC in self._lead():
            marks.discard("optimistic")
        yield from (f"{mark}: {text}" for mark, text in MARKS.items() if mark in marks)

    def _remarks(self) -> Iterator[str]:
        """The notes that have no other place. An estimate that is not the answer has its row."""
        placed = [*_ASKED_FOR, "confounded", "technically_confounded", "audited"]
        if not self._brief.is_full:
            placed += [*_OF_ONE_ESTIMATE, *_DETAILS]
        if not self._members:
            placed += _SAID_BY_SELECT
        return (note.message for note in self._brief.notes if note.kind not in placed and note not in self._headlines)

    def _new_findings(self) -> list[StoredFinding]:
        """A shift of levels matters to a frozen cut, and is no news where that is marked or cohorts are pooled."""
        is_shift_news = any(each.protocol == Protocol.TRANSFER and not each.stratum for each in self._rows)
        is_shift_news &= not any(each.is_uncalibrated for each in self._rows)
        return [
            finding
            for finding in self._findings
            if finding.message not in self._brief.told and (is_shift_news or finding.kind != FindingKind.SCALE_SHIFT)
        ]


def _is_at_chance(headline: Mapping[str, Any]) -> bool:
    return headline.get("beats_chance") is False or headline.get("verdict") == "fails"


def _confounded(causes: Sequence[Mapping[str, Any]], pools: Sequence[Sequence[str]]) -> str:
    """One sentence for all cohorts."""
    places: dict[str, list[str]] = {}
    for cause in causes:
        measure = cause.get("measure") or METRICS[cause["metric"]]
        place = unpooled(f" {cause['cohort']} ({measure} {cause['value']:.2f})", pools).strip()
        places.setdefault(joined(cause["covariates"]), []).append(place)
    follows = "; ".join(f"{facts} in {joined(dict.fromkeys(cohorts))}" for facts, cohorts in places.items())
    return f"confounded: the label follows {follows}. No estimate there can separate the disease from it."


def _in_a_sentence(estimates: Sequence[StoredEstimate]) -> str:
    """The most telling estimate, or the range of the classifiers that have it."""
    lead = most_telling(estimates)
    if lead.protocol == Protocol.SEARCH:
        return "There is no estimate for new samples: the search's own score is too high to be one."
    metric = next((name for name in (*CHANCE, Metric.ACCURACY) if name in lead.metrics), next(iter(lead.metrics)))
    name = METRICS.get(metric, metric.replace("_", " "))
    place = "a new cohort" if lead.protocol == Protocol.NEXT_COHORT else lead.cohort
    opening = f"Panel {lead.panel} in {place}, by {lead.protocol}: {name}"
    same = lead.run_id, lead.protocol, lead.cohort, lead.stratum
    alike = [each for each in estimates if (each.run_id, each.protocol, each.cohort, each.stratum) == same]
    rivals = [each.metrics[metric] for each in alike if metric in each.metrics]
    if len(rivals) > 1:
        values = sorted(each.value for each in rivals)
        said = f"{opening} {values[0]:.2f} to {values[-1]:.2f} over {len(rivals)} classifiers"
    else:
        said = f"{opening} {with_limits(rivals[0].value, rivals[0].ci_low, rivals[0].ci_high)}"
    if all(may_be_chance(metric, each.ci_low) for each in rivals):
        return f"{said}, which is not shown to be better than chance."
    return f"{said}. That {OPTIMISTIC} {MARKS['optimistic']}" if lead.is_optimistic else f"{said}."
