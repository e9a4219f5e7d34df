from types import SimpleNamespace

import numpy as np
import pytest
import statsmodels.formula.api as smf
from typer.testing import CliRunner

from panelhouse import WarehouseError
from panelhouse.cli import app
from panelhouse.commands.shared_markers import shared_markers
from tests.warehouse.synthetic import GENES, LABELS, PLANTED, cohort_frame, rows


def test_a_meta_analysis_is_stored_shown_and_drawn(built, tmp_path):
    shown = CliRunner().invoke(app, ["--db", str(built.path), "meta", "m'<b>", "first", "second"]).output
    assert f"of {len(GENES)} markers differ between cases and controls over first and second" in shown
    assert sorted(rows(built, "select marker from meta_statistics where fdr < 1e-4")) == [(gene,) for gene in PLANTED]
    fit = smf.ols("np.log2(CLU) ~ age + sex + I(diagnosis == 'AD')", cohort_frame(2)[:48]).fit()
    [(g,)] = rows(built, "select effect_size from meta_effects where marker = 'CLU' and cohort = 'second'")
    assert g == pytest.approx(fit.params.filter(like="AD").item() / np.sqrt(fit.scale) * (1 - 3 / 175), rel=1e-4)
    assert built.meta("m'<b>", ["first", "second"], reuse=True).run_id == rows(built, "from meta_analyses")[0][0]
    assert "forest:m'<b>" in built.figures()
    page = built.report(output=tmp_path / "report.html").read_text()
    assert "DerSimonian" in page
    assert "m'<b>" not in page
    with pytest.raises(WarehouseError, match="two or more different cohorts"):
        built.meta("m", ["first", "first"])


def test_donors_in_several_cohorts_count_once(built):
    built.define("north", dataset="first", **LABELS, where="site=north")
    built.define("early", dataset="first", **LABELS, where=[f"sample_id=f0{tens}*" for tens in (0, 1, 3)])
    alone = built.meta("alone", ["first", "second"])
    again = built.meta("again", ["north", "second", "first"])
    assert again.top == alone.top
    assert "north shares 24 of its samples, or their donors, with first" in str(again)
    built.meta("part", ["north", "early"])
    assert rows(built, "select cohort, n_cases, n_controls from meta_cohorts where meta = 'part' order by 1") == [
        ("early", 20, 10),
        ("north", 2, 7),
    ]
    with pytest.raises(WarehouseError, match="share their donors"):
        built.meta("one", ["north", "first"])


def test_platforms_meet_in_their_genes():
    def platform(**genes):
        columns = {feature: column for column, feature in enumerate(genes)}
        return SimpleNamespace(columns=columns, genes={key: tuple(own) for key, own in genes.items() if own})

    first, second = platform(p1="A", p2="A", p3="AB", p4="CD", x="", r1="E"), platform(p1="", q="B", x="", r1="F")
    assert shared_markers([first, second]) == [
        {"A": [0, 1], "B": [2], "C, D": [3], "x": [4], "E": [5]},
        {"A": [0], "B": [1], "x": [2], "F": [3]},
    ]


def test_a_meta_analysis_is_removed_and_its_results_are_kept(built):
    first = built.meta("m", ["first", "second"])
    built.meta("other", ["second", "first"])
    assert built.describe("m").top == first.top
    assert built.remove("m", confirm=True).targets == (("meta-analysis", "m"),)
    assert rows(built, "select distinct meta from meta_effects union select meta from meta_analyses") == [("other",)]
    assert rows(built, "select count(*) from ph_history.meta_statistics where run_id = ?", first.run_id) == [(12,)]
    with pytest.raises(WarehouseError, match="Unknown meta-analysis 'm'"):
        built.remove("m", kind="meta-analysis")
    assert built.meta("m", ["first", "second"], reuse=True).top == first.top
