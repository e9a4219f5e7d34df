import pandas as pd
import pytest

from panelhouse.analysis.methods import METHODS
from panelhouse.analysis.steps import STEPS
from tests.docs.pages import blocks, run, run_commands, run_python
from tests.warehouse.synthetic import cohort_frame

pytestmark = pytest.mark.xdist_group("docs")


@pytest.mark.parametrize("query", blocks("sql.md", "sql") + blocks("models.md", "sql"), ids=lambda query: query[:50])
def test_each_worked_query_answers(example, query):
    _, first, *_ = run("sql", query, "--format", "csv").splitlines()
    assert first.split(",")[1]


def test_tables_are_exported_and_read_from_python(example):
    run_commands("sql.md")
    assert len(pd.read_csv("metrics.csv")) == len(example.sql("from metrics"))
    assert len(pd.read_parquet("expression.parquet")) == 48 * 12
    names = run_python("sql.md")
    assert {"nested", "transfer"} <= set(names["aucs"].protocol)
    assert set(names["nested"].protocol) == {"nested"}
    assert "<table>" in names["warehouse"].panel("plasma3")._repr_html_()


def test_a_model_is_exported_and_used(example):
    cohort_frame(3)[:2].to_csv("new.csv", index=False)
    run_commands("models.md")
    assert sorted(pd.read_csv("calls.csv").score) == pytest.approx(sorted(example.sql("from model_predictions").score))


def test_the_added_step_and_method_work(example):
    run_python("extending.md")
    try:
        assert len(example.select("discovery", name="p", method="gap", nested=False).features) == 3
    finally:
        STEPS.remove("cap"), METHODS.remove("gap")
    assert "cap" in set(example.sql("from run_steps").step)
