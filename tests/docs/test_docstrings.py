"""Every public call says what it takes and gives, with an example that works."""

import ast
import inspect
from pathlib import Path

import pytest

from panelhouse import Warehouse, analysis
from scripts.write_reference import COMMANDS, entries, example_of, members, parameters, returned_classes, sections
from tests.warehouse.synthetic import cohort_frame

pytestmark = pytest.mark.xdist_group("docs")

METHODS = members(Warehouse)
ON_ARRAYS = {name: getattr(analysis, name) for name in analysis.__all__}
OF_RESULTS = {f"{kind.__name__}.{name}": each for kind in returned_classes() for name, each in members(kind).items()}
WITH_EXAMPLES = {"Warehouse": Warehouse} | METHODS | OF_RESULTS | ON_ARRAYS
OF_ESTIMATORS = {
    f"{name}.{method}": each
    for name, estimator in ON_ARRAYS.items()
    if isinstance(estimator, type)
    for method, each in members(estimator).items()
}
CALLS = WITH_EXAMPLES | OF_ESTIMATORS
SLOW_OR_NEEDING_DOWNLOADS = {"load_hgnc", "load_geo", "run", "demo", "dbt", "qc", "report"}
# Each of these makes the marts stale, so they go last.
INPUTS = ("load_table", "define", "pool")


@pytest.mark.parametrize("name", CALLS)
def test_each_parameter_and_the_result_are_described(name):
    call = CALLS[name]
    parts = sections(call)
    assert parts[""]
    assert list(entries(parts.get("Parameters", ""))) == [each.name for each in parameters(call)]
    assert isinstance(call, type) or len(entries(parts.get("Returns", ""))) == 1
    assert name in OF_ESTIMATORS or name.rpartition(".")[2] in example_of(call)


@pytest.mark.parametrize("name", sorted(SLOW_OR_NEEDING_DOWNLOADS))
def test_an_example_that_is_not_run_is_a_valid_call(name):
    [call] = [each for each in ast.walk(ast.parse(example_of(METHODS[name]))) if isinstance(each, ast.Call)]
    arguments = [ast.literal_eval(each) for each in call.args]
    keywords = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
    assert ast.unparse(call.func) == f"warehouse.{name}"
    inspect.signature(METHODS[name]).bind(None, *arguments, **keywords)
    if name in COMMANDS:
        COMMANDS[name].options(*arguments, **keywords)


def test_the_other_examples_run(example_with_files):
    names = {"warehouse": example_with_files}
    runnable = [name for name in METHODS | OF_RESULTS if name not in SLOW_OR_NEEDING_DOWNLOADS]
    for name in sorted(runnable, key=lambda name: name in INPUTS):
        exec(example_of(CALLS[name]), names)
    assert {"published", "small", "core", "plasma2"} < {panel.name for panel in example_with_files.panels()}
    assert Path("plasma3_lab.json").exists()


@pytest.mark.parametrize("name", ON_ARRAYS)
def test_an_example_on_arrays_gives_something(name):
    *steps, last = example_of(ON_ARRAYS[name]).splitlines()
    names = {}
    exec("\n".join(steps), names)
    assert len(eval(last, names))


@pytest.fixture
def example_with_files(example):
    cohort_frame(3).to_csv("new.csv", index=False)
    Path("targets.tsv").write_text("symbol\tglobalScore\nAPOE\t0.9\nTNF\t0.1\n")
    Path("edges.tsv").write_text("gene1\tgene2\tscore\nAPOE\tCLU\t900\nAPOE\tAPP\t800\n")
    return example
