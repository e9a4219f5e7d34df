"""The steps of runs from warehouse format 1, which has no `run_steps`. They follow from the definitions."""

from panelhouse.analysis.cohort import BATCH
from panelhouse.analysis.steps.correct import corrected_for
from panelhouse.analysis.steps.scale import SENTENCES
from panelhouse.analysis.vocabulary import WITH_COVARIATES
from panelhouse.report.exhibits import Rows
from panelhouse.report.scope import Scope, cohorts_of


def unrecorded_steps(scope: Scope, estimates: Rows) -> Rows:
    """Each panel, classifier and cohort that such a run trained, with its sentences."""
    definitions = scope.rows(
        """select cohort, scale, reference, batch_key,
            array(select distinct covariate from sample_covariates as used where used.cohort = summaries.cohort)
                as covariates
        from cohort_summaries as summaries
        join (select cohort, reference, batch_key from ph_raw.cohort_definitions) using (cohort)"""
    )
    cohorts = {row["cohort"]: row for row in definitions}
    panels = {panel["panel"]: panel for panel in scope.panels}
    found = []
    for estimate in estimates:
        panel, name = panels[estimate["panel"]], estimate["train_cohort"]
        pooled = cohorts_of(panel)
        parts = [cohorts.get(part) for part in (pooled if name == "+".join(pooled) else [name])]
        if estimate["classifier"] in WITH_COVARIATES or not all(parts):
            continue
        first, *others = filter(None, parts)
        removed = sorted(set(first["covariates"]).intersection(*(other["covariates"] for other in others)))
        if panel["adjusts_batches"] and (others or first["batch_key"]):
            removed.append("cohort" if others else BATCH)
        corrected = [corrected_for(removed, first["reference"])] if removed else []
        found.append(estimate | {"cohort": name, "sentences": [SENTENCES[first["scale"]], *corrected]})
    return found
