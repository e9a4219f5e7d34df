"""What the audit does to be quick gives the answers of the libraries, and of comparing every pair in full."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from panelhouse.analysis.audit import fingerprints
from panelhouse.analysis.audit.association import associations
from panelhouse.analysis.audit.attributes import Attribute
from panelhouse.analysis.audit.banded import _beta_binomial_tail
from panelhouse.analysis.audit.fingerprints import Fingerprints, make_deviations
from panelhouse.analysis.significance import false_discovery_rates


def p_value(split, **column):
    everyone = np.ones(len(split), dtype=bool)
    [(_, found)] = associations([Attribute("synthetic", everyone, **column)], split, everyone)
    return found.p_value


@pytest.mark.parametrize("n", [12, 40, 3000])
def test_the_tests_of_attributes_agree_with_scipy(n):
    rng = np.random.default_rng(n)
    for effect in (0, 0, 0.5, 2):
        split = rng.permutation(np.arange(n) < rng.choice([n // 2, n // 3]))
        numbers = (rng.normal(size=n) + effect * split).round(1)
        ranked = stats.mannwhitneyu(numbers[split], numbers[~split], method="asymptotic")
        assert p_value(split, numbers=numbers) == pytest.approx(ranked.pvalue, rel=1e-9, abs=1e-300)
        is_high = numbers > np.median(numbers)
        exact = stats.fisher_exact(stats.contingency.crosstab(split, is_high).count)
        assert p_value(split, levels=is_high.astype(str)) == pytest.approx(exact.pvalue, rel=1e-8, abs=1e-300)


def test_false_discovery_rates_agree_with_scipy_and_leave_gaps():
    p_values = np.random.default_rng(0).beta(0.3, 1, 200).round(3)
    rates = false_discovery_rates(np.insert(p_values, [0, 50], np.nan))
    np.testing.assert_allclose(rates, np.insert(stats.false_discovery_control(p_values), [0, 50], np.nan))


def test_beta_binomial_tails_agree_with_scipy_however_small():
    rng = np.random.default_rng(0)
    trials, a, b = rng.integers(1, [[300], [30], [300]], (3, 100))
    least = rng.integers(0, trials + 1)
    cases = zip(least, trials, a, b, strict=True)
    expected = [stats.betabinom.pmf(np.arange(k, n + 1), n, *shape).sum() for k, n, *shape in cases]
    np.testing.assert_allclose(_beta_binomial_tail(least, trials, a, b), expected, rtol=1e-9)


@pytest.mark.parametrize(("n", "n_features"), [(700, 400), (300, 900), (300, 60)])
def test_sketches_lose_no_pair_that_a_full_comparison_finds(monkeypatch, n, n_features):
    monkeypatch.setattr(fingerprints, "_TILE", 128)
    rng = np.random.default_rng(n_features)
    values = rng.normal(size=(n, n_features)) + rng.normal(size=(n, 3)) @ rng.normal(size=(3, n_features))
    originals, copies = rng.permutation(n)[:120].reshape(2, -1)
    values[copies] = values[originals] + rng.normal(size=(60, n_features)) * np.linspace(0, 1.5, 60)[:, None]
    values[rng.random(values.shape) < 0.03] = np.nan
    make_deviations(values)

    left, singular, _ = np.linalg.svd(values, full_matrices=False)
    prints = left * np.sqrt(np.minimum(singular**2, max(3 * np.median(singular**2), np.mean(singular**2))))
    prints /= np.linalg.norm(prints, axis=1, keepdims=True)
    similarities = np.triu(prints @ prints.T, 1)
    found = Fingerprints.of(values).close_pairs(range(n), range(n), 0.7)
    assert 10 < len(found) < 60
    assert [[pair.row, pair.other_row] for pair in found] == np.argwhere(similarities >= 0.7).tolist()
    np.testing.assert_allclose([pair.similarity for pair in found], similarities[similarities >= 0.7], atol=1e-5)


def test_the_audit_imports_no_library_that_is_slow_to_import():
    code = """
import sys, numpy as np
from panelhouse.analysis.audit import audit
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.outcomes import TwoClasses
ids, values = np.arange(60).astype(str), np.random.default_rng(0).normal(size=(60, 60))
cohort = Cohort("synthetic", ids, ids, values, TwoClasses(np.arange(60) < 30), covariates={"age": values[0]})
found = audit(cohort, candidates={"plate": np.repeat(list("abc"), 20), "site": np.repeat(list("ab"), 30)})
print(len(found.findings), {"scipy.stats", "sklearn", "statsmodels", "pandas"}.intersection(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "2 set()\n"
