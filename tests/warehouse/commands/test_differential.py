import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.warehouse.synthetic import PLANTED, cohort_frame, rows


def test_features_and_gene_lists_are_tested_stored_and_drawn(built, tmp_path):
    before = built.differential("first")
    (tmp_path / "list.txt").write_text("APOE\nCLU\nBRCA1\n")
    built.load_genes(tmp_path / "list.txt", name="known")
    found = built.differential("first", reuse=True)
    assert before.run_id < found.run_id == built.differential("first", reuse=True).run_id
    assert sorted(row[0] for row in found.top.rows[:2]) == PLANTED
    fit = smf.ols("np.log2(CLU) ~ age + sex + I(diagnosis == 'AD')", cohort_frame(1)[:48]).fit()
    [stored] = rows(built, "select difference, se from differential_statistics where gene_symbol = 'CLU'")
    assert stored[0] == pytest.approx(fit.params.filter(like="AD").item())
    assert stored[1] == pytest.approx(fit.bse.filter(like="AD").item(), rel=0.3)
    assert rows(built, "select gene_list, n_measured, top_genes from gene_list_enrichments") == [("known", 2, PLANTED)]
    assert np.sum([len(line.get_xdata()) for line in built.figure("volcano:first").axes[0].lines[:3]]) == 12
    page = built.report(output=tmp_path / "report.html").read_text()
    assert "least squares on the class, age and sex" in page
