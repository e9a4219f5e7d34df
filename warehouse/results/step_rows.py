"""What a run did to the values, as rows that the methods text is made from."""

import numpy as np

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import joined
from panelhouse.analysis.observations import steps_before_models
from panelhouse.analysis.steps import Recipe
from panelhouse.analysis.steps.correct import covariate_names
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.steps.pipeline import sentences
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.steps.set_aside import sentence
from panelhouse.results.runs import Run


def add_steps(run: Run, train: Cohort, recipe: Recipe, *, has_set_aside: bool = False) -> None:
    said = list(sentences(train, recipe).items())
    if has_set_aside:
        said.insert(1, ("set aside", sentence(train, recipe)))
    if recipe.in_model and recipe.corrects(train):
        given = joined(covariate_names(train, recipe))
        adjusted = f"The markers' effects were estimated given {given}, and the score is the markers' part alone."
        said.append(("adjust", adjusted))
    if recipe.cut:
        said.append(("threshold", recipe.cut.sentence))
    _add(run, train, said)


def add_observation_steps(run: Run, cohort: Cohort, recipe: Recipe) -> None:
    """The steps before the linear models of `differential` and `meta`, which have no training samples."""
    taken = [Rescale.name, *(kind.name for kind in steps_before_models(cohort, recipe))]
    said = [(name, text) for name, text in sentences(cohort, recipe).items() if name in taken]
    said = [(name, text.replace("the training samples'", "the cohort's")) for name, text in said]
    if Impute.name not in taken and np.isnan(cohort.values).any():
        said.append((Impute.name, "Gaps were left out, feature by feature."))
    _add(run, cohort, said)


def _add(run: Run, train: Cohort, said: list[tuple[str, str]]) -> None:
    steps, texts = zip(*said, strict=True)
    run.add("run_steps", {"position": range(1, len(said) + 1), "step": steps, "sentence": texts}, cohort=train.name)
