from dataclasses import replace

import pytest

from panelhouse.analysis.cohort import pool_cohorts
from panelhouse.analysis.errors import AnalysisError
from tests.analysis.cohorts import synthetic


def test_shared_specimens_chain_into_one_subject():
    codes = synthetic(6).linked([(0, 1), (4, 5), (1, 4)]).subject_codes()
    assert codes[0] == codes[1] == codes[4] == codes[5]
    assert len(set(codes)) == 3


def test_pooling_keeps_ids_apart_and_only_common_covariates():
    first, second = synthetic(4, covariates=True, name="a"), synthetic(6, covariates=True, name="b")
    pooled = pool_cohorts([first, replace(second, covariates={"age": second.covariates["age"]})], name="both")
    assert len(set(pooled.sample_ids)) == 10
    assert (list(pooled.covariates), list(pooled.background)) == (["age"], ["sex"])
    assert pooled.strata.tolist() == pooled.batches.tolist() == list("aaaabbbbbb")


def test_pooling_refuses_unmatched_or_repeated_cohorts():
    with pytest.raises(AnalysisError, match="Match their columns"):
        pool_cohorts([synthetic(name="a"), synthetic(features=3, name="b")], name="both")
    worded = synthetic(covariates=True, name="a")
    coded = replace(worded, name="b", covariates={"sex": (worded.covariates["sex"] == "male") + 1.0})
    with pytest.raises(AnalysisError, match="a number in b but text in a"):
        pool_cohorts([worded, coded], name="both")
    with pytest.raises(AnalysisError, match="different cohorts"):
        pool_cohorts([synthetic(), synthetic()], name="both")
