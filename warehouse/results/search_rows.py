"""The record of a search, and of a test against chance, as rows of a run."""

from typing import Any

import numpy as np

from panelhouse.analysis.cohort import Cohort, Floats, Texts
from panelhouse.analysis.pipeline.selection import Selection
from panelhouse.results.runs import Run

_LARGE_PANEL = 20


def add_search(run: Run, cohort: Cohort, selection: Selection) -> None:
    """Whatever the selector has of scores, steps and an exact solution."""
    ids, selector = cohort.feature_ids[selection.candidates], selection.selector
    if len(selection.set_aside):
        set_aside = {
            "feature_id": cohort.feature_ids[selection.set_aside],
            "reason": selection.set_aside_reasons,
        }
        run.add("set_aside_features", set_aside)
        run.messages.append(f"{len(selection.set_aside):,} features were set aside; set_aside_features says why.")
    for attribute, name in (("feature_scores_", "loocv_accuracy"), ("feature_weights_", "weight")):
        if hasattr(selector, attribute):
            run.add("feature_scores", {"feature_id": ids, name: getattr(selector, attribute)})
    for number, step in enumerate(getattr(selector, "steps_", ()), 1):
        run.add(
            "selection_steps",
            step=number,
            feature_id=ids[step.feature],
            score=step.score,
            hinge_loss=getattr(step, "hinge_loss", None),
            is_accepted=bool(step.feature in selector.panel_),
            is_forced=step.feature in selector.forced,
        )
        ties = list(getattr(step, "ties", ()))
        run.add("selection_ties", {"feature_id": ids[ties], "preference": np.arange(len(ties)) + 1}, step=number)
    if hasattr(selector, "solution_"):
        _add_solution(run, selector.solution_, ids, cohort.sample_ids)
        if selector.alpha is None and selector.max_size is None and len(selection.panel) > _LARGE_PANEL:
            run.messages.append(
                "The largest alpha takes many markers. For a small panel, give --max-size or --alpha 1."
            )


def add_test(
    run: Run, observed: float, draws: Floats, p_value: float, *, members: Texts | None = None, **keys: Any
) -> None:
    """`draws` has a value for each random draw, or a row of them: one for each seed of the classifier."""
    number, values = run.count("significance_tests") + 1, draws.reshape(len(draws), -1)
    keys.setdefault("is_optimistic", False)
    run.add("significance_tests", test_id=number, observed=observed, n_draws=len(draws), p_value=p_value, **keys)
    draw, repeat = np.indices(values.shape).reshape(2, -1)
    columns = {"draw": draw + 1, "repeat": repeat, "value": values.ravel()}
    run.add(
        "random_draws",
        columns | ({} if members is None else {"feature_ids": members[draw].tolist()}),
        test_id=number,
    )


def _add_solution(run: Run, solution: Any, ids: Texts, sample_ids: Texts) -> None:
    facts = ("alpha", "beta", "k", "cover", "is_optimal", "gap", "has_all_optima", "summary")
    run.add("abk_solutions", **{name: getattr(solution, name) for name in facts})
    for number, optimum in enumerate(solution.optima, 1):
        run.add("abk_optima", {"feature_id": ids[list(optimum.columns)]}, optimum=number, cover=optimum.cover)
    cuts = [(column, cut) for column, points in solution.cut_points.items() for cut in points]
    run.add("cut_points", {"feature_id": ids[[column for column, _ in cuts]], "cut": [cut for _, cut in cuts]})
    conflicts = sample_ids[list(solution.conflicts)]
    run.add("conflicts", {"sample_id": conflicts})
    run.messages.append(
        f"{len(solution.cut_points):,} features survive discretisation, and {len(conflicts)} samples conflict. "
        f"{solution.summary[0].upper()}{solution.summary[1:]}."
    )
