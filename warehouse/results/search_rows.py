"""The record of a search, and of a test against chance, as rows of a run."""

from typing import TYPE_CHECKING, Any

import numpy as np

from panelhouse.analysis.arrays import Floats, Texts
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.estimates.selection import Procedure, Selection
from panelhouse.analysis.steps.set_aside import described
from panelhouse.results.runs import Run

if TYPE_CHECKING:
    from panelhouse.analysis.abk.solution import Solution


def add_search(run: Run, cohort: Cohort, procedure: Procedure, selection: Selection) -> None:
    """Whatever the search has of scores, steps and an exact solution."""
    ids, search = selection.candidates.feature_ids, selection.search
    reasons = [described(reason, cohort, procedure.recipe) for reason in selection.set_aside_reasons]
    run.add("set_aside_features", {"feature_id": cohort.feature_ids[selection.set_aside], "reason": reasons})
    if search.feature_scores is not None:
        run.add("feature_scores", {"feature_id": ids, procedure.method.feature_score: search.feature_scores})
    for number, step in enumerate(search.path, 1):
        run.add(
            "selection_steps",
            step=number,
            feature_id=ids[step.feature],
            score=step.score,
            hinge_loss=step.hinge_loss,
            is_accepted=bool(step.feature in search.panel),
            is_forced=bool(selection.columns[step.feature] in procedure.forced),
        )
        ties = list(step.ties)
        run.add("selection_ties", {"feature_id": ids[ties], "preference": np.arange(len(ties)) + 1}, step=number)
    if search.solution is not None:
        _add_solution(run, search.solution, ids, cohort.sample_ids)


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


def _add_solution(run: Run, solution: "Solution", ids: Texts, sample_ids: Texts) -> None:
    facts = ("alpha", "beta", "k", "cover", "is_optimal", "gap", "has_all_optima", "summary")
    run.add("abk_solutions", **{name: getattr(solution, name) for name in facts})
    for number, optimum in enumerate(solution.optima, 1):
        run.add("abk_optima", {"feature_id": ids[list(optimum.columns)]}, optimum=number, cover=optimum.cover)
    cuts = [(column, cut) for column, points in solution.cut_points.items() for cut in points]
    run.add("cut_points", {"feature_id": ids[[column for column, _ in cuts]], "cut": [cut for _, cut in cuts]})
    run.add("conflicts", {"sample_id": sample_ids[list(solution.conflicts)]})
