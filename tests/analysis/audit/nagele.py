"""The two deposits of the serum arrays of Nagele et al. 2011, under ids that say nothing."""

import numpy as np
import pandas as pd

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.outcomes import TwoClasses


def deposit(shared, name):
    """The cohort, with features named by gene, and its sample sheet."""
    folder = shared / "data" / f"{name}_subset"
    if name == "gse29676":
        genes = pd.read_csv(folder / "features.csv", index_col=0)["gene_symbol"]
        table = np.log2(pd.read_csv(folder / "foreground.csv", index_col=0)).groupby(genes).mean().T
    else:
        table = pd.read_csv(folder / "proteins.csv", index_col=0)
    sheet = pd.read_csv(folder / "samples.csv", index_col=0).loc[table.index]
    ids, is_case = np.arange(len(table)).astype(str), (sheet["group"] == "AD").to_numpy()
    return Cohort(name, ids, np.array(table.columns, str), table.to_numpy(), TwoClasses(is_case)), sheet
