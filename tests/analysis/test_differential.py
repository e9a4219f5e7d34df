import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from panelhouse.analysis.differential import differential
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.base import UNCORRECTED
from tests.analysis.cohorts import synthetic
from tests.analysis.oracle.freeze_features import FROZEN, awkward_cohort


def test_moderated_t_equals_limmas():
    assert differential(awkward_cohort()).t == pytest.approx(json.loads(FROZEN.read_text())["limma_t"], rel=1e-5)


def test_welch_auc_and_fdr_equal_scipys_and_scikit_learns():
    cohort = awkward_cohort()
    found, values, is_case = differential(cohort, test="welch"), cohort.values, cohort.is_case
    expected = stats.ttest_ind(values[is_case], values[~is_case], equal_var=False, nan_policy="omit")
    assert found.t == pytest.approx(expected.statistic)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.fdr == pytest.approx(stats.false_discovery_control(expected.pvalue))
    known = ~np.isnan(values)
    assert found.auc == pytest.approx([roc_auc_score(is_case[k], v[k]) for v, k in zip(values.T, known.T, strict=True)])


@pytest.mark.parametrize("test", ["moderated", "welch"])
def test_untestable_features_get_no_p_value_and_do_not_count(test):
    cohort = synthetic(covariates=True)
    cohort.values[:, 9], cohort.values[:, 10], cohort.values[cohort.is_case, 11] = 0.1, np.nan, np.nan
    found = differential(cohort, test=test)
    assert np.isnan(found.fdr[9:]).all()
    assert found.auc[9] == 0.5
    assert found.fdr[:9] == pytest.approx(differential(cohort.columns(range(9)), test=test).fdr)


def test_repeating_a_subjects_samples_adds_no_evidence():
    cohort = synthetic()
    twice = replace(cohort, subjects=cohort.sample_ids).rows(np.tile(np.arange(40), 2))
    assert differential(twice).p_value == pytest.approx(differential(cohort).p_value)


def test_subjects_with_both_classes_are_paired():
    cohort = replace(synthetic(), outcome=TwoClasses(np.arange(40) < 20), subjects=np.r_[0:20, 19:-1:-1].astype(str))
    found = differential(cohort, test="welch")
    assert found.is_paired
    assert found.p_value == pytest.approx(stats.ttest_rel(cohort.values[:20], cohort.values[:19:-1]).pvalue)


def test_correction_removes_a_marker_of_age():
    cohort = synthetic(80, markers=0)
    age = 60 + 10 * cohort.is_case + np.random.default_rng(1).normal(0, 6, 80)
    cohort.values[:, 0] += age / 3
    cohort = replace(cohort, covariates={"age": age})
    assert differential(cohort, recipe=UNCORRECTED).fdr[0] < 0.001 < 0.05 < differential(cohort).fdr[0]


def test_bad_requests_are_named():
    with pytest.raises(AnalysisError, match="moderated or welch"):
        differential(synthetic(), test="student")
    with pytest.raises(AnalysisError, match="at least 2"):
        differential(synthetic(10, share=0.1))
