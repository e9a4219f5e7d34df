"""Figures from Python and from the command line."""

import io

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from panelhouse.cli import app
from panelhouse.errors import WarehouseError
from tests.warehouse.report.pages import COHORT, PANEL, svg_texts
from tests.warehouse.synthetic import rows

pytestmark = pytest.mark.xdist_group("report")


def test_the_list_names_each_figure_of_the_report_once(full, page):
    named = [each.get_text() for each in page.select(".name code, .extras code")]
    assert sorted(named) == sorted(full.figures())


def test_the_area_under_a_drawn_roc_curve_is_the_auc_of_the_stored_predictions(full):
    figure = full.figure("curves:second:transfer", study="small")
    assert isinstance(figure, Figure)
    x, y = figure.axes[0].lines[-1].get_data()
    scored = rows(full, "select is_case, score from predictions where panel = 'pair' and classifier = 'SVM'")
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(*zip(*scored, strict=True)))


def test_a_pairs_boundary_lies_between_the_classes_and_is_called_an_illustration(full):
    figure = full.figure("pairs:first", study="small")
    controls, cases = (line.get_xydata() for line in figure.axes[0].lines)
    [case_side] = figure.axes[0].collections[0].get_paths()
    assert case_side.contains_points(cases).mean() > 0.75 > 0.25 > case_side.contains_points(controls).mean()
    assert "boundary, refitted for illustration" in svg_texts(figure._repr_svg_())


def test_cases_and_controls_have_the_same_colours_in_qc_as_in_the_markers_figure(full):
    def colours(legend):
        names = [text.get_text().partition(" (")[0] for text in legend.get_texts()]
        return dict(zip(names, (handle.get_color() for handle in legend.legend_handles), strict=True))

    of_markers = colours(full.figure("markers:first").legends[0])
    of_components = colours(full.figure(f"components:{COHORT}").axes[-1].get_legend())
    assert (of_components["AD"], of_components["healthy"]) == (of_markers["Cases"], of_markers["Controls"])


def test_the_graph_draws_the_clique_in_bold(full):
    [axes] = full.figure("relations:core").axes
    weights = {text.get_text(): text.get_weight() for text in axes.texts}
    assert weights == {"APOE": "bold", "APP": "bold", "CLU": "bold", "TNF": "normal"}


def test_names_stay_text_when_the_user_saves_a_figure_and_their_settings_are_kept(full):
    with matplotlib.rc_context({"font.size": 31, "svg.fonttype": "none"}), io.BytesIO() as stream:
        full.figure("scores").savefig(stream, format="svg")
        assert matplotlib.rcParams["font.size"] == 31
        assert PANEL in svg_texts(stream.getvalue())


@pytest.mark.parametrize(("name", "start"), [("f.svg", b"<?xml"), ("f.PDF", b"%PDF"), ("f.png", b"\x89PNG")])
def test_the_command_saves_a_figure_in_the_format_of_its_ending(full, tmp_path, name, start):
    arguments = ["figure", "sample-flow", "--output", str(tmp_path / name), "--db", str(full.path)]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.slow
def test_the_commands_list_figures_and_print_the_reports_path(built, full, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["report"]).output.strip() == str(tmp_path / "report.html")
    listed = CliRunner().invoke(app, ["figure", "--study", "small", "--db", str(full.path)]).output
    assert "curves:second:transfer" in listed
    assert "relations" not in listed


@pytest.mark.parametrize(
    ("name", "output", "message"), [("score", None, "mean 'scores'"), ("scores", "f.doc", "'svg'")]
)
def test_an_unknown_figure_or_format_is_refused_with_the_choices(full, name, output, message):
    with pytest.raises(WarehouseError, match=message):
        full.figure(name, output=output)
