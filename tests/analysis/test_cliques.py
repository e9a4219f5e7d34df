from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from panelhouse.analysis import cliques
from panelhouse.analysis.cliques import Core, maximum_cliques
from panelhouse.analysis.errors import AnalysisError


@pytest.mark.parametrize("seed", range(10))
def test_cliques_equal_brute_force_in_any_order(seed):
    genes, rng = list("ABCDEFGHI"), np.random.default_rng(seed)
    edges = [pair for pair in combinations(genes, 2) if rng.random() < 0.5]
    complete = [s for k in range(2, 10) for s in combinations(genes, k) if set(combinations(s, 2)) <= set(edges)]
    core = maximum_cliques(genes, edges)
    assert sorted(core.cliques) == [s for s in complete if len(s) == len(complete[-1])]
    assert core == maximum_cliques(genes[::-1], [(b, a) for a, b in edges[::-1]] + edges)


def test_loops_and_outside_genes_make_no_core():
    assert maximum_cliques(["A", "B"], [("A", "A"), ("A", "Z")]) == Core((), ())


def test_the_best_connected_tie_comes_first():
    assert maximum_cliques("ABXYZ", ["AB", "XY", "YZ"]).cliques == (("X", "Y"), ("Y", "Z"), ("A", "B"))


def test_too_many_cliques_are_refused(monkeypatch):
    monkeypatch.setattr(cliques, "MAX_CLIQUES", 2)
    with pytest.raises(AnalysisError, match="smaller panel"):
        maximum_cliques("ABXYZ", ["AB", "XY", "YZ"])


def test_the_core_of_the_published_ten(shared):
    network = pd.read_csv(shared / "data" / "knowledge" / "string_pathfindr_unscored.tsv.gz", sep="\t")
    ten = ["CCL15", "CCL7", "CSF3", "EGF", "IL11", "IL1A", "IL3", "IL6", "PDGFB", "TNF"]
    core = maximum_cliques(ten, network.to_numpy()[:, :2].tolist())
    assert core.cliques == (("CSF3", "IL1A", "IL3", "IL6", "TNF"),)
