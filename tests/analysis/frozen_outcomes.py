"""The synthetic samples of oracle/freeze_outcomes.R, and what R makes of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.outcomes import Number, SeveralClasses, TimeToEvent, TwoClasses

ORACLE = Path(__file__).parent / "oracle"
TABLE = pd.read_csv(ORACLE / "synthetic_outcomes_input.csv")
R = json.loads((ORACLE / "synthetic_outcomes_results.json").read_text())
VALUES = TABLE.filter(regex=r"^x\d").to_numpy()
OUTCOMES = {
    "binomial": TwoClasses(TABLE["case"].to_numpy(bool)),
    "cox": TimeToEvent(TABLE["time"].to_numpy(float), TABLE["event"].to_numpy(bool), 5.0),
    "gaussian": Number(TABLE["number"].to_numpy(float)),
    "multinomial": SeveralClasses(TABLE["class"].to_numpy(str), ("p", "q", "r")),
}


def cohort_of(family, *, is_adjusted=False):
    facts = {"covariates": {"age": TABLE["age"].to_numpy(float)}, "batches": TABLE["site"].to_numpy(str)}
    ids, features = np.arange(len(TABLE)).astype(str), np.arange(VALUES.shape[1]).astype(str)
    return Cohort("synthetic", ids, features, VALUES, OUTCOMES[family], **(facts if is_adjusted else {}))
