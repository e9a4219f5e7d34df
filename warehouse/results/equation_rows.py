"""A model's equation as rows of a run."""

from collections.abc import Sequence

from panelhouse.analysis.models.equation import equation_of
from panelhouse.analysis.models.model import Model
from panelhouse.results.runs import Run, by_column


def add_equation(
    run: Run, model: Model, feature_ids: Sequence[str], *, panel: str, classifier: str, train_cohort: str
) -> None:
    """Adds nothing for a model that has none."""
    equation = equation_of(model, feature_ids)
    if equation is None:
        return
    cut = {name: value for name, value in vars(equation).items() if name != "terms"}
    run.add("model_equations", panel=panel, classifier=classifier, train_cohort=train_cohort, **cut)
    run.add("model_terms", {"position": range(1, len(equation.terms) + 1), **by_column(equation.terms)})
