"""The rule behind `--scale auto`, on synthetic values of each kind."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from panelhouse.analysis.vocabulary import ValueKind
from panelhouse.marts.preview import Preview

RNG = np.random.default_rng(0)
LOGS = RNG.normal(np.linspace(4, 12, 240), 0.6, (30, 240))
READS = RNG.poisson(2 ** (LOGS - 5)).astype(float)
PANEL = RNG.lognormal(2.8, 0.45, (40, 12))
SPARSE = RNG.lognormal(0, 2, (30, 150)) * (RNG.random((30, 150)) < 0.3)
SHARES = SPARSE / SPARSE.sum(axis=1, keepdims=True)
FIRST = np.arange(12) == 0

CASES = {
    "reads": (READS, "counts"),
    "one library": (READS[:1], "counts"),
    "reads with fractions": (READS * np.where(np.arange(240) % 3, 1, 0.937), "counts"),
    "reads without zeros": (READS + 10, "counts"),
    "peak heights with zeros": (np.where(LOGS < 4.5, 0, (2**LOGS * 100).round()), "linear"),
    "peak heights": ((2**LOGS * 100).round(), "linear"),
    "an array": (2**LOGS, "linear"),
    "an array less its background": (2**LOGS - 60, "linear"),
    "small concentrations": (2**LOGS / 1000, "linear"),
    "a panel": (PANEL, "linear"),
    "a panel in a larger unit": (PANEL / 4, "linear"),
    "a panel with one marker in a small unit": (PANEL * np.where(FIRST, 1000, 1), "linear"),
    "fractions": (SHARES, "proportions"),
    "percentages": (100 * SHARES, "proportions"),
    "a logged array": (LOGS, "logarithms"),
    "log ratios": (LOGS - LOGS.mean(axis=0), "logarithms"),
    "logged reads": (np.log2(RNG.poisson(2 ** (2 * LOGS - 18)) + 1), "logarithms"),
    "a logged panel": (np.log2(PANEL), "logarithms"),
    "a logged panel with one linear marker": (np.where(FIRST, 1000 * PANEL, np.log2(PANEL)), "logarithms"),
    "a logged panel with a code": (np.where(np.eye(40, 12) * FIRST, -999, np.log2(PANEL)), "logarithms"),
    "a centred array": (2**LOGS - (2**LOGS).mean(axis=0), "other"),
    "changes": (RNG.normal(0, 70, (40, 12)), "other"),
    "betas": (1 / (1 + 2 ** (8 - LOGS)), "other"),
    "genotypes": (RNG.binomial(2, 0.2, (30, 240)), "other"),
}


@pytest.mark.parametrize("name", CASES)
def test_values_are_told_by_their_shape(name):
    values, expected = CASES[name]
    ids = [f"GENE{column}" for column in range(values.shape[1])]
    cells = pd.DataFrame({"file": 1, "feature_id": ids * len(values), "measured": values.ravel().astype(float)})
    with duckdb.connect() as connection:
        macro = Preview(connection, "").macro
        query = f"select kind, {macro('scale_of_kind')('kind')} from ({macro('value_kinds')('cells', 'file')})"
        assert connection.register("cells", cells).sql(query).fetchall() == [(expected, ValueKind(expected).scale)]
