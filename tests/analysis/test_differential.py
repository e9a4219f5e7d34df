from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.differential import differential
from panelhouse.analysis.enrichment import over_representation
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.base import UNCORRECTED, Recipe
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Imputation, Normalisation, Scale
from tests.analysis.cohorts import ORACLE, synthetic
from tests.analysis.oracle.freeze_features import awkward_cohort


@pytest.mark.parametrize(
    ("model", "tolerance"), [("adjusted", 1e-6), ("counts", 1e-6), ("pair", 1e-6), ("some_pairs", 2e-3)]
)
def test_each_design_equals_limmas(model, tolerance):
    table = pd.read_csv(ORACLE / "synthetic_limma_input.csv")
    values = table.filter(regex=r"f\d")
    cohort = Cohort(
        "c",
        np.array(table.index, str),
        np.array(values.columns, str),
        values.to_numpy(),
        TwoClasses(table.is_case.to_numpy(bool)),
        covariates={"age": table.age.to_numpy(float)},
        batches=np.array(table.batch, str),
        subjects=np.array(table[model], str) if model in table else None,
        scale=Scale.COUNTS if model == "counts" else Scale.NONE,
    )
    found = differential(cohort.rows(np.random.default_rng(0).permutation(len(cohort))))
    expected = pd.read_csv(ORACLE / "synthetic_limma_results.csv", index_col="model").loc[model]
    for name, column in expected.items():
        np.testing.assert_allclose(getattr(found, name), column, rtol=tolerance, atol=tolerance, err_msg=name)


def test_means_and_aucs_equal_numpys_and_scikit_learns():
    cohort = awkward_cohort()
    found, values, is_case = differential(cohort), cohort.values, cohort.is_case
    assert found.case_mean == pytest.approx(np.nanmean(values[is_case], axis=0))
    known = ~np.isnan(values)
    assert found.n_controls.tolist() == known[~is_case].sum(axis=0).tolist()
    assert found.auc == pytest.approx([roc_auc_score(is_case[k], v[k]) for v, k in zip(values.T, known.T, strict=True)])


def test_untestable_features_get_no_p_value_and_do_not_count():
    cohort = synthetic(covariates=True)
    cohort.values[:, 9], cohort.values[:, 10], cohort.values[cohort.is_case, 11] = 0.1, np.nan, np.nan
    found = differential(cohort)
    assert np.isnan(found.fdr[9:]).all()
    assert found.fdr[:9] == pytest.approx(stats.false_discovery_control(found.p_value[:9]))
    assert differential(cohort, recipe=Recipe(impute=Imputation.LOW)).fdr[11] < 1e-6


def test_deeper_cases_and_genes_without_reads_give_no_findings():
    cohort, rng = synthetic(30, 600), np.random.default_rng(0)
    means = np.r_[rng.lognormal(4, 1, 400), np.zeros(200)]
    reads = rng.poisson(np.outer(1 + cohort.is_case, means) * rng.gamma(10, 0.1, (30, 600))).astype(float)
    sizes = reads.sum(axis=1)
    values = Rescale(Scale.COUNTS).in_place(reads, sizes)
    cohort = replace(cohort, values=values, library_sizes=sizes, scale=Scale.COUNTS)
    result = differential(cohort, recipe=Recipe(normalise=Normalisation.SIZE_FACTORS)).result
    assert (result.n_tested, result.n_higher, result.n_lower) == (400, 0, 0)


def test_repeating_a_subjects_samples_adds_no_evidence():
    cohort = synthetic()
    twice = replace(cohort, subjects=cohort.sample_ids).rows(np.tile(np.arange(40), 2))
    assert differential(twice).p_value == pytest.approx(differential(cohort).p_value)


def test_age_is_adjusted_for_without_shrinking_a_true_difference():
    cohort = synthetic(400, markers=1, effect=1.0)
    age = 60 + 10 * cohort.is_case + np.random.default_rng(1).normal(0, 6, 400)
    cohort.values[:, :2] += age[:, None] / 3
    cohort = replace(cohort, covariates={"age": age})
    found = differential(cohort)
    assert found.ci_low[0] < 1.0 < found.ci_high[0]
    assert differential(cohort, recipe=UNCORRECTED).fdr[1] < 0.001 < 0.05 < found.fdr[1]


def test_over_representation_is_fishers_test_among_the_measured_genes():
    measured = set("abcdefghijklmnopqrst")
    table, note = over_representation(set("abcde"), measured, {"hit": set("abcdXY"), "miss": set("at"), "no": {"Z"}})
    tables = [[4, 0], [1, 15]], [[1, 1], [4, 14]]
    assert table.p_value == pytest.approx([stats.fisher_exact(each, "greater").pvalue for each in tables])
    assert note.found == (("hit", 4, 1.0),)


def test_too_few_samples_are_refused():
    with pytest.raises(AnalysisError, match="at least 2"):
        differential(synthetic(10, share=0.1))
