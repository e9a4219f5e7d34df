import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", ["loaders", "analysis"])
def test_a_lower_layer_imports_no_other_layer_and_no_database(layer):
    forbidden = ("panelhouse", "duckdb", "sqlalchemy", "dbt")
    found = [
        (file, name)
        for file, name in imports(layer)
        if name.split(".")[0] in forbidden and not f"{name}.".startswith(f"panelhouse.{layer}.")
    ]
    assert found == []


def test_the_analysis_layer_touches_no_files():
    assert [each for each in imports("analysis") if each[1].split(".")[0] in ("pathlib", "shutil")] == []


def test_the_command_line_computes_nothing():
    modules = {
        name for _, name in imports("warehouse/cli") if name.startswith(("panelhouse.analys", "panelhouse.load"))
    }
    assert modules == {"panelhouse.analysis.errors.AnalysisError", "panelhouse.loaders.errors.LoadError"}
