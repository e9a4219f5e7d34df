"""glmnet's lasso in given folds. It needs R with glmnet."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.tasks import worker_count
from panelhouse.analysis.vocabulary import OutcomeKind

FAMILIES = {
    OutcomeKind.TWO_CLASSES: "binomial",
    OutcomeKind.TIME_TO_EVENT: "cox",
    OutcomeKind.NUMBER: "gaussian",
    OutcomeKind.SEVERAL_CLASSES: "multinomial",
}


def lasso_in_folds(cohort: Cohort, is_train: Bools, penalty: str = "five") -> tuple[float, list[Floats]]:
    """The seconds on the cores that we use, and each fold's scores of its test samples.

    The `penalty` is that of "five" markers, or "cross-validated".
    """
    family = FAMILIES[OutcomeKind(cohort.outcome.name)]
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_name("glmnet_folds.R")
        cohort.values.T.tofile(folder / "values.bin")
        outcome = pd.DataFrame(cohort.outcome.columns())
        if family == "multinomial":  # as numbers, since R sorts names in another order
            outcome["class_name"] = cohort.outcome.groups
        outcome.astype(float).to_csv(folder / "outcome.csv", index=False)
        np.savetxt(folder / "folds.csv", is_train, fmt="%d", delimiter=",")
        seconds = float(subprocess.check_output(["Rscript", script, folder, family, str(worker_count()), penalty]))
        scores = np.loadtxt(folder / "scores.csv", delimiter=",", ndmin=2)
    return seconds, np.split(scores, np.cumsum((~is_train).sum(axis=1))[:-1])
