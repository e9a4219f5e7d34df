"""A locked model as rows of a run: its document, and the parameters that SQL scores with."""

import numpy as np

from panelhouse.analysis.formulas import Arcsinh, Radial
from panelhouse.analysis.links import Softmax
from panelhouse.analysis.locked.documents import as_json
from panelhouse.analysis.locked.model import LockedModel
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.floor import Floor
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.vocabulary import Role
from panelhouse.results.equation_rows import add_equation
from panelhouse.results.runs import Run


def add_model(run: Run, model: LockedModel, train_cohort: str) -> None:
    formula, positions = model.classifier.formula, np.arange(1, len(model.markers) + 1)
    has_one_score = not isinstance(formula.link, Softmax)
    named = {"panel": model.origin.panel, "classifier": model.classifier.name, "train_cohort": train_cohort}
    run.add(
        "models",
        **named,
        scale=model.scale,
        kind=formula.kind,
        intercept=formula.intercept if has_one_score else None,
        gamma=formula.gamma if isinstance(formula, Radial) else 0.0,
        threshold=None if formula.link else formula.threshold,
        is_tie_a_case=formula.is_tie_a_case,
        is_log_odds=formula.is_log_odds,
        document=as_json(model),
        steps=[step.name for step in model.steps],
        outcome=model.origin.outcome,
    )
    add_equation(run, model.model, list(model.feature_ids), **named)
    lowest, highest = model.limits
    markers = {
        "position": positions,
        "feature_id": model.feature_ids,
        "genes": [marker.genes for marker in model.markers],
        "lowest": lowest,
        "highest": highest,
        "centre": formula.centres,
        "factor": formula.factors,
    }
    if has_one_score:
        zeros = np.zeros(len(positions))
        markers["weight"] = zeros if isinstance(formula, Radial) else formula.weights
        markers["band_weight"] = formula.band_weights if isinstance(formula, Arcsinh) else zeros
    for step in model.steps:
        if isinstance(step, Floor):
            markers["floor"] = step.floors
        elif isinstance(step, Impute):
            markers["fill"] = step.fills
        elif isinstance(step, Correct):
            _add_slopes(run, model, step)
    run.add("model_markers", markers)
    if isinstance(formula, Radial):
        n_vectors = len(formula.dual_weights)
        vectors = {
            "vector": np.repeat(np.arange(1, n_vectors + 1), len(positions)),
            "dual_weight": np.repeat(formula.dual_weights, len(positions)),
            "position": np.tile(positions, n_vectors),
            "value": formula.support_vectors.ravel(),
        }
        run.add("model_support_vectors", vectors)


def _add_slopes(run: Run, model: LockedModel, step: Correct) -> None:
    covariates = {covariate.name: covariate for covariate in model.covariates}
    for term, slopes in zip(step.design.terms, step.slopes.T, strict=True):
        covariate = covariates[term.covariate]
        run.add(
            "model_slopes",
            {"position": range(1, len(slopes) + 1), "slope": slopes},
            covariate=None if covariate.role == Role.BATCH else covariate.name,
            level=term.level,
            levels=list(covariate.levels),
            mean=term.mean,
            centre=term.centre,
        )
