import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def imports(folder):
    return [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imported_by(path)]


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


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["panelhouse", *(part for part in parts if part not in ("warehouse", "__init__"))])


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions, and those for type checkers only, count too."""
    folders = ("warehouse", "analysis", "loaders", "dbt_project")
    paths = {module_name(path): path for folder in folders for path in (ROOT / folder).rglob("*.py")}
    graph = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imported_by(path)}
        for module, path in paths.items()
    }
    assert "panelhouse.store" in graph["panelhouse.binding"]
    TopologicalSorter(graph).prepare()  # its error lists the circle
