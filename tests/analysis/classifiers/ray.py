"""The four signatures of Gomez Ravetti and Moscato 2008 on the data of Ray et al. 2007."""

import numpy as np
import pandas as pd

from benchmarks.weka import Job, Problem

_FIVE = ["EGF", "GCSF", "IL-1a", "IL-3", "TNF-a"]
_RAY_ONLY = ["ANG-2", "PARC", "IL-8", "GDNF", "ICAM-1", "IGFBP-6", "M-CSF", "TRAIL R4", "RANTES"]
_BOTH = ["MCP-3", "MIP-1d", "IL-11", "PDGF-BB"]
SIGNATURES = {18: _FIVE + _BOTH + _RAY_ONLY, 10: [*_FIVE, *_BOTH, "IL-6"], 6: [*_FIVE, "IL-6"], 5: _FIVE}
CONFLICTS = ["TR07", "TR43", "TR48"]
N_AD_TEST = 92
# Table 9: mean errors of the 24 classifiers on the AD and the MCI test set.
PAPER_ERRORS = {18: (8.45, 16.29), 10: (10.09, 16.11), 6: (7.72, 16.78), 5: (6.53, 16.77)}


def ray_problem(shared, size=None):
    """A signature, or all 120 proteins. The AD test set comes first, then the MCI test set."""
    train, *tests = (
        pd.read_csv(shared / "data" / "ray2007" / f"{name}.csv", index_col="sample_id")
        for name in ("train", "test_ad", "test_mci")
    )
    test = pd.concat(tests)
    proteins = list(train.columns.drop("class"))
    if size:
        proteins = [protein for protein in proteins if protein.removesuffix("_1") in SIGNATURES[size]]
        train = train if size == 18 else train.drop(CONFLICTS)
    train_is_case, test_is_case = (frame["class"].isin(["AD", "MCI-AD"]).to_numpy() for frame in (train, test))
    return Problem(train[proteins].to_numpy(), train_is_case, test[proteins].to_numpy(), test_is_case)


def weka_reference(shared, size):
    """Weka's probabilities of AD for a signature: test samples by classifiers."""
    table = pd.read_csv(shared / "reference" / "weka_ray_probabilities.csv", index_col="sample_id")
    return table[table.pop("signature") == size]


def random_signature_jobs(shared, size, n_signatures=20, n_seeds=10):
    """The paper's baseline: forests of 150 trees on random proteins, judged on the AD test set."""
    whole, rng = ray_problem(shared), np.random.default_rng(size)
    jobs = []
    for _ in range(n_signatures):
        columns = rng.choice(whole.train.shape[1], size, replace=False)
        problem = Problem(
            whole.train[:, columns], whole.is_case, whole.test[:N_AD_TEST, columns], whole.test_is_case[:N_AD_TEST]
        )
        jobs += [Job(problem, "RandomForest", seed, n_trees=150) for seed in range(1, n_seeds + 1)]
    return jobs
