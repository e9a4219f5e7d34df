from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from panelhouse.analysis.audit import audit
from panelhouse.analysis.errors import AnalysisError
from tests.analysis.audit.nagele import deposit
from tests.analysis.cohorts import synthetic

COHORT = synthetic(60)
IS_CASE = COHORT.is_case


def confounders(cohort=COHORT, **candidates):
    findings = audit(cohort, candidates={key: np.array(v, str) for key, v in candidates.items()}).findings
    return {finding.subject: finding for finding in findings if finding.kind == "confounding"}


def test_age_sex_and_scan_date_confound_the_serum_arrays(shared):
    cohort, sheet = deposit(shared, "gse29676")
    cohort, sheet = cohort.rows(sheet["age"].notna().to_numpy()), sheet.dropna()
    covariates = {"age": sheet["age"].to_numpy(), "sex": sheet["sex"].to_numpy(str)}
    found = confounders(replace(cohort, covariates=covariates), **sheet)
    assert list(found) == ["age", "sex", "scan_date"]
    assert found["age"].effect == pytest.approx(0.96, abs=0.005)


def test_effects_and_p_values_equal_scipys():
    rng = np.random.default_rng(1)
    age, is_male = rng.normal(70 - 8 * IS_CASE, 6).round(), rng.random(60) < 0.2 + 0.6 * IS_CASE
    found = confounders(replace(COHORT, covariates={"age": age, "sex": np.where(is_male, "male", "female")}))
    expected = stats.mannwhitneyu(age[~IS_CASE], age[IS_CASE])
    assert (found["age"].effect, found["age"].p_value) == pytest.approx((expected.statistic / 900, expected.pvalue))
    table = stats.contingency.crosstab(IS_CASE, is_male).count
    assert found["sex"].effect == pytest.approx(stats.contingency.association(table))
    assert found["sex"].p_value == pytest.approx(stats.fisher_exact(table).pvalue)


@pytest.mark.parametrize("key", ["scan_date", "Plate ID", "_collection site", "batch2", "gender"])
def test_a_technical_attribute_is_reported_even_if_it_equals_the_label(key):
    assert confounders(**{key: np.where(IS_CASE, "A", "B")})[key].effect == pytest.approx(1)


@pytest.mark.parametrize("key", ["group", "mmse", "tumor site", "date of diagnosis", "study group", "braak stage"])
def test_an_attribute_that_follows_from_the_label_is_not(key):
    assert confounders(**{key: np.where(IS_CASE, "A", "B")}, study=np.where(IS_CASE, "AD", "control")) == {}


@pytest.mark.parametrize("form", ["2019-03-{:02}T10:15:00", "{:02}.03.2019", "Mar {:02} 2019", "3/{}/19 9:05"])
def test_a_drift_over_days_is_found_under_any_key(form):
    days = np.empty(60, int)
    days[IS_CASE], days[~IS_CASE] = 1 + np.arange(30) % 20, 11 + np.arange(30) % 20
    column = ["unknown", *(form.format(day) for day in days[1:])]
    assert confounders(when=column)["when"].measure == "AUC"


def test_a_declared_batch_is_reported_once_and_unrelated_attributes_never():
    plates = np.char.add(np.where(IS_CASE, "p", "q"), (np.arange(60) % 3).astype(str))
    unrelated = {"chip": np.char.add("c", COHORT.sample_ids), "lane": np.arange(60) % 4, "lot": [""] * 60}
    assert list(confounders(replace(COHORT, batches=plates), plate=plates, **unrelated)) == ["batch (plate)"]


def test_repeated_samples_of_a_few_people_are_no_evidence():
    cohort = synthetic(6).rows(np.repeat(np.arange(6), 10))
    cohort = replace(cohort, covariates={"age": 60.0 + cohort.is_case})
    assert "age" in confounders(cohort)
    ages = {"age": cohort.covariates["age"] + np.repeat(np.arange(6), 10) / 10}
    assert confounders(replace(cohort, covariates=ages, subjects=cohort.sample_ids)) == {}


def test_an_attribute_of_another_length_is_named():
    with pytest.raises(AnalysisError, match="'plate' has 2 values"):
        confounders(plate=["a", "b"])
