"""Running the audit on stored cohorts."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from panelhouse.analysis.arrays import Texts
from panelhouse.analysis.audit import Audit, audit, audit_pair
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.findings import NothingInCommon
from panelhouse.analysis.overlap import Matches
from panelhouse.commands.matching import Group, matched, projected
from panelhouse.marts.arrays import Stored
from panelhouse.results.runs import Run, by_column
from panelhouse.store import Connection
from panelhouse.wording import word

EDITION = 2


def audit_cohorts(first: Stored, second: Stored) -> tuple[Run, Matches]:
    """The audit of one cohort (given twice) or of a pair, and the ids of the samples that match."""
    other = None if first is second else second.name
    run = Run("audit", {"cohort": first.name, "other": other})
    run.inputs = {("cohort", each.name): each.version for each in (first, second)}
    if first is second:
        found = audit(first.included, candidates=candidate_attributes(first))
    else:
        found = _audit_two(run, first, second)
    run.add("audits", cohort=first.name, other_cohort=other, edition=EDITION)
    for number, finding in enumerate(found.findings, 1):
        run.add(
            "findings",
            finding_id=number,
            kind=finding.kind,
            message=word(finding),
            subject=finding.subject,
            measure=finding.measure,
            effect=finding.effect,
            p_value=finding.p_value,
        )
    run.add("banded_markers", by_column(found.banded_markers))
    run.add("marker_correlations", by_column(found.marker_correlations))
    matches = Matches([], [])
    for match in found.matches:
        pairs = matches.same if match.is_same_specimen else matches.similar
        pairs.append((match.sample_id, match.other_sample_id))
        run.add(
            "sample_matches" if match.is_same_specimen else "similar_samples",
            sample_id=match.sample_id,
            other_cohort=second.name,
            other_sample_id=match.other_sample_id,
            correlation=match.correlation,
        )
    return run, matches


def stored_matches(connection: Connection, cohorts: Collection[str]) -> dict[tuple[str, str], Matches]:
    """The matches of each current audit among these cohorts, in both directions."""
    rows = connection.execute(
        """select audits.cohort, coalesce(audits.other_cohort, audits.cohort), sample_id, other_sample_id, is_same
        from audits left join (
            select *, true as is_same from ph_history.sample_matches
            union all select *, false from ph_history.similar_samples
        ) using (run_id)
        where not is_stale and edition = ? order by all""",
        [EDITION],
    ).fetchall()
    matches: dict[tuple[str, str], Matches] = {}
    for cohort, other, sample, other_sample, is_same in rows:
        if cohort in cohorts and other in cohorts:
            found = matches.setdefault((cohort, other), Matches([], []))
            if sample is not None:
                pairs = found.same if is_same else found.similar
                pairs.append((sample, other_sample))
    return {(other, cohort): found.reversed() for (cohort, other), found in matches.items()} | matches


def candidate_attributes(stored: Stored) -> dict[str, Texts]:
    """The included samples' attributes, but for those that spell the label out, as 'AD cohort' does."""
    labels = [label.casefold() for label in stored.labels[stored.is_included].tolist()]

    def spells_label(values: Texts) -> bool:
        texts = zip(labels, values.tolist(), strict=True)
        return all(len(label) > 1 and label in value.casefold() for label, value in texts)

    attributes = {key: values[stored.is_included] for key, values in stored.attributes.items()}
    return {key: values for key, values in attributes.items() if not spells_label(values)}


def _audit_two(run: Run, first: Stored, second: Stored) -> Audit:
    """On all cases and controls, since a sample that lacks its age in one cohort can have it in the other."""
    features, (own, theirs) = matched(first, [second])
    merged: dict[Group, tuple[str, Group]] = {}
    for feature, columns, group in zip(features, own, theirs, strict=True):
        name, earlier = merged.get(group, (feature, ()))
        merged[group] = name, earlier + columns
    if not merged:
        run.notes.append(NothingInCommon(first.name, second.name))
        return Audit(())
    ids, groups = zip(*merged.values(), strict=True)
    one = _labelled(first, groups, ids)
    other = _labelled(second, list(merged), ids)
    return audit_pair(one, other, recipe=replace(first.recipe, covariates=False))


def _labelled(stored: Stored, groups: Sequence[Group], feature_ids: Sequence[str]) -> Cohort:
    """The cases and controls, whose covariates may have gaps and so are only background."""
    cohort = projected(stored.measured(stored.is_labelled), groups, feature_ids)
    return replace(cohort, covariates={}, background=cohort.covariates)
