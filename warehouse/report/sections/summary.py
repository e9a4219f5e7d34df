"""The opening: each panel with its honest estimate, and the audit in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass

from panelhouse.analysis.vocabulary import Metric, OutcomeKind, Protocol, Provenance
from panelhouse.report import origins
from panelhouse.report import wording as say
from panelhouse.report.exhibits import Cell, Column, Exhibit, Listing, Passage, Row, Rows, grouped
from panelhouse.report.scope import Scope, among, confounded, in_order, spread, these
from panelhouse.telling.chance import CHANCE, lifts_above_chance, may_be_chance
from panelhouse.telling.openings import SHIFTED
from panelhouse.telling.phrases import counted

_ORIGINS = {
    Provenance.GIVEN: "entered by name and trained on {cohort}; {chosen}",
    Provenance.CORE: "the literature core of {parent}, trained on {cohort}",
    Provenance.DROP: "part of {parent}, trained on {cohort}",
}
_BESIDE = {
    OutcomeKind.TWO_CLASSES: (Metric.SENSITIVITY, Metric.SPECIFICITY),
    OutcomeKind.TIME_TO_EVENT: (Metric.HAZARD_RATIO,),
    OutcomeKind.NUMBER: (Metric.MAE, Metric.CORRELATION),
    OutcomeKind.SEVERAL_CLASSES: (Metric.BALANCED_ACCURACY,),
}
_QUOTED = (Metric.AUC, Metric.ACCURACY, *(metric for metrics in _BESIDE.values() for metric in metrics))
_SELECTED = "selected on {cohort} {how}"
_UNKNOWN = "taken to have been chosen on none of these samples"


@dataclass(frozen=True)
class Card:
    """`estimates` are rows, each with its source and its verdict in words. `lack` says why there is none."""

    panel: str
    origin: str
    members: list[str]
    estimates: list[tuple[Row, str, str]]
    lack: str


@dataclass(frozen=True)
class AuditCard:
    """`findings` are messages by kind."""

    subject: str
    is_stale: bool
    findings: dict[str, list[str]]


def exhibits(scope: Scope) -> Iterator[Exhibit]:
    protocols = Protocol.NEXT_COHORT, Protocol.TRANSFER, Protocol.NESTED
    honest = [row for row in scope.main(*protocols, of_any_outcome=True) if not row["is_optimistic"]]
    yield Passage(
        "",
        "An estimate is called honest here if the samples that it predicts had no part in choosing or training the "
        "panel. Chance is 0.5 for an AUC or C index and 0 for R squared, and 1 is perfect. The range under it is its "
        "95% interval, or for the next cohort the range to expect there.",
        f"""with honest as (
  select estimates.*, spread.* exclude (run_id, estimate_id), own.* exclude (run_id, estimate_id)
  from estimates join (
    select run_id, estimate_id, {spread(_QUOTED)}
    from metrics group by all
  ) as spread using (run_id, estimate_id)
  left join (
    select run_id, estimate_id, metric as own_metric, value as own_value, ci_low as own_low, ci_high as own_high
    from metrics where metric in ('c_index', 'r2')
  ) as own using (run_id, estimate_id)
  where {these(honest)}
), members as (
  select panel, list({{feature_id: feature_id, gene_symbol: gene_symbol}} order by position) as members
  from panel_members group by panel
)
select panel, method, method_description, parent, pool, panels.cohort as own_cohort, pooled_with, members,
  array(select distinct chosen_on from panel_choosers as own where own.panel = panels.panel order by 1) as chosen_on,
  honest.* exclude (panel, is_stale), panels.is_stale or honest.is_stale as is_stale,
  coalesce(gains.covariates_only, (select max(auc) from panel_protocols as alone
   where alone.run_id = honest.run_id and alone.protocol = 'nested' and alone.classifier = 'covariates'))
    as covariates_auc,
  gains.gain, gains.ci_low as gain_low, gains.ci_high as gain_high,
  (select min(message) from run_notes as notes
   where notes.run_id = honest.run_id and kind = 'next_cohort_result') as next_cohort_message,
  (select bool_and(is_optimistic) from estimates where estimates.panel = panels.panel) as is_all_optimistic
from panels join members using (panel) left join honest using (panel)
left join (select run_id, estimate_id, covariates_only, gain, ci_low, ci_high from added_value) as gains
  on gains.run_id = honest.run_id and gains.estimate_id = honest.estimate_id
where {scope.of_panels}
order by panels.run_id, {in_order("protocol", protocols)}, honest.cohort""",
        template="panels",
        arrange=lambda rows: [_card(own) for own in grouped(rows, "panel").values()],
    )
    yield Listing(
        "The best of several panels",
        "The best of several estimates on one cohort is too high. The second AUC allows for the choice, by the "
        "bootstrap bias correction of Tsamardinos et al. (2018).",
        f"""select cohort, protocol, n_panels, best_panel, apparent, value, ci_low, ci_high, is_stale,
  {confounded("cohort")}
from panel_choices
where {scope.of_cohorts}
order by cohort, protocol""",
        columns=[
            say.COHORT,
            Column("Estimate", lambda row: say.PROTOCOLS[row["protocol"]], "text"),
            Column("Panels tried", lambda row: str(row["n_panels"])),
            Column("The best", lambda row: row["best_panel"], "text"),
            Column("Its AUC", lambda row: f"{row['apparent']:.2f}"),
            say.interval_column("AUC after the choice", "value", "ci", ".2f"),
            say.CAUTIONS,
        ],
    )
    yield Passage(
        "What the audit found",
        "",
        f"""select cohort, audits.other_cohort, audits.run_id is not null as is_audited, kind, message, audits.is_stale
from cohort_summaries left join audits using (cohort)
left join (select run_id, finding_id, kind, message from findings) using (run_id)
where {among("cohort", scope.cohorts)}
  and (other_cohort is null or {among("other_cohort", scope.cohorts)})
order by other_cohort is not null, {in_order("cohort", scope.cohorts)}, other_cohort, finding_id""",
        template="findings",
        arrange=_audits,
    )


def _card(rows: Rows) -> Card:
    panel = rows[0]
    cohorts = say.joined([panel["own_cohort"], *(panel["pooled_with"] or ())])
    chosen_on = say.joined(panel["chosen_on"])
    origin = f"{counted(len(panel['members']), 'marker')}, " + _ORIGINS.get(panel["method"], _SELECTED).format(
        how=origins.description(panel),
        cohort=cohorts,
        parent=panel["parent"],
        chosen=f"said to be chosen on {chosen_on}" if chosen_on else _UNKNOWN,
    )
    if panel["pool"] and not panel["parent"]:
        origin += f", from the pool {panel['pool']}"
    lack = {
        None: "It has not been validated.",
        True: "All of its scores come from samples that helped to choose it, so they are optimistic.",
        False: "It has no nested estimate and no frozen transfer to unseen samples. Its scores below come from "
        "models refitted in the cohort that they predict, or are marked as optimistic.",
    }[panel["is_all_optimistic"]]
    if panel["is_stale"] and not panel["protocol"]:
        origin += ". Stale: an input has changed since"
    return Card(
        panel["panel"],
        f"{origin}.",
        [say.marker(member) for member in panel["members"]],
        [(row, _source(row), _verdict(row)) for row in rows if row["protocol"]],
        f"{lack} Validate it on another cohort before quoting a number.",
    )


def _source(row: Row) -> str:
    if row["protocol"] == Protocol.NEXT_COHORT:
        how = "leaving out each part" if row["cohort"] == row["train_cohort"] else "frozen transfers to each"
        return f"The next cohort, from {how} of {row['cohort']}."
    if row["protocol"] == Protocol.NESTED:
        return f"Nested cross-validation in {row['cohort']}."
    return f"Frozen and applied to {row['cohort']}."


def _verdict(row: Row) -> str:
    if row["protocol"] == Protocol.NEXT_COHORT:
        return row["next_cohort_message"] or f"Classifier {row['classifier']}."
    said = [f"{_counts(row)}, classifier {row['classifier']}.", *_further(row)]
    said += [_confounding(row)] if row["is_confounded"] else _against_rivals(row)
    if row["is_stale"]:
        said.append("An input has changed since; run it again.")
    return " ".join(filter(None, said))


def _further(row: Row) -> list[str]:
    """The metrics beside the leading one, where they hold."""
    if row["is_uncalibrated"] and row["outcome"] != OutcomeKind.TWO_CLASSES:
        return [f"{SHIFTED}, so only the order of its predictions can carry over."]
    if row["is_uncalibrated"]:
        return [f"{SHIFTED}, so its threshold does not carry over."]
    return [] if row["is_confounded"] else [_quoted(metric, row) for metric in _BESIDE[row["outcome"]]]


def _confounding(row: Row) -> str:
    from panelhouse.analysis.estimates.confounding import CONFOUNDED_AUC

    alone = row["covariates_auc"]
    reach = "" if alone is None or alone < CONFOUNDED_AUC else f" ({say.leading_metric(row)} {alone:.2f})"
    facts = "Covariates alone" if reach else "Covariates or technical facts"
    return f"{facts} predict the outcome{reach}, so this is no evidence for or against the panel."


def _against_rivals(row: Row) -> Iterator[str]:
    """Against chance, and against the covariates alone."""
    metric, name = row["own_metric"] or Metric.AUC, say.leading_metric(row)
    low, high = (row["own_low"], row["own_high"]) if row["own_metric"] else (row["auc_low"], row["auc_high"])
    alone, gain_low = row["covariates_auc"], row["gain_low"] or 0
    is_worse, is_doubtful = high is not None and high < CHANCE[metric], may_be_chance(metric, low)
    adds = lifts_above_chance(metric, alone, gain_low) if is_doubtful else gain_low > 0
    if is_worse and row["outcome"] == OutcomeKind.NUMBER:
        yield "Worse than predicting the training mean for everyone."
    elif is_worse:
        yield "Worse than chance: it ranks these samples the wrong way round."
    elif is_doubtful:
        yield "Not shown to be better than chance."
    elif alone is not None and not adds and (row["gain"] is not None or (low or 0) <= alone):
        yield f"Not shown to add to the covariates alone ({name} {say.number(alone)})."
    if adds:
        gain = f"{row['gain']:.2f} ({say.interval(row['gain_low'], row['gain_high'])})"
        yield f"It adds {gain} to the {name} of the covariates alone ({say.number(alone)})."


def _quoted(metric: Metric, row: Row) -> str:
    column = say.metric_column(metric)
    cell = column.cell(row)
    assert isinstance(cell, Cell)
    return f"{column.heading} {cell.text} ({cell.aside})." if cell.aside else ""


def _counts(row: Row) -> str:
    if row["outcome"] == OutcomeKind.TWO_CLASSES:
        return f"{row['n_cases']:,} cases and {row['n_controls']:,} controls"
    return f"{row['n_samples']:,} samples" + ("" if row["n_cases"] is None else f" with {row['n_cases']:,} events")


def _audits(rows: Rows) -> tuple[list[AuditCard], dict[str, list[str]]]:
    """The audits that found something, and the names of the others under their outcome."""
    told: list[AuditCard] = []
    others: dict[str, list[str]] = {}
    for (cohort, other), found in grouped(rows, "cohort", "other_cohort").items():
        subject, first = f"{cohort} against {other}" if other else cohort, found[0]
        if first["kind"]:
            kinds = grouped(found, "kind").items()
            findings = {kind.replace("_", " ").capitalize(): [row["message"] for row in own] for kind, own in kinds}
            told.append(AuditCard(subject, first["is_stale"], findings))
        else:
            outcome = "Changed since the audit" if first["is_stale"] else "Nothing found"
            others.setdefault(outcome if first["is_audited"] else "Not audited", []).append(subject)
    return told, others
