import subprocess
import sys

import pytest
import typer

from panelhouse import Warehouse
from panelhouse.cli import app
from panelhouse.loaders.tables.formats import FORMATS
from scripts.write_reference import commands
from tests.warehouse.synthetic import LABELS


def test_a_query_prints_its_rows(built, cli):
    query = "select count(*) as n from expression where feature_id = 'CLU'"
    assert cli("sql", query, "--format", "csv").stdout == "n\n96\n"
    built.path.rename(built.path.with_name("other.duckdb"))
    assert cli("--db", "other.duckdb", "sql", query).stdout.split() == ["n", "--", "96"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["describe", "--db", "absent.duckdb"], "There is no warehouse"),
        (["sql", "selec 1"], "syntax error"),
        (["load", "table", "absent.csv", "--name", "d"], "absent.csv"),
        (["define", "first", "--label", "diagnosis", "--case", "x", "--control", "healthy"], "'AD', 'healthy'"),
        (["remove", "first", "--kind", "cohort"], "Nothing was removed"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(built, cli, arguments, message):
    done = cli(*arguments, input="")
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_quick_commands_import_nothing_heavy(built):
    script = f"""
import sys
from panelhouse.cli import app
for arguments in (["--help"], ["describe", "first"], ["sql", "from gene_expression limit 1"]):
    app(["--db", {str(built.path)!r}, *arguments], standalone_mode=False)
print(sorted({{"pandas", "numba", "sklearn", "dbt", "sqlalchemy", "scipy", "pyarrow"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")


def test_the_default_path_imports_neither_dbt_nor_scikit_learn(built, tmp_path):
    script = f"""
import sys
from panelhouse import Warehouse
warehouse = Warehouse({str(built.path)!r}, quiet=True)
warehouse.define("third", dataset="first", **{LABELS!r})
warehouse.select("third", name="p", repeats=1)
warehouse.validate("p", splits=20)
warehouse.export("p", output={str(tmp_path / "p.json")!r})
print(sorted({{"dbt", "sklearn", "scipy.stats", "statsmodels"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.parametrize(("name", "command"), [*commands(typer.main.get_command(app))])
def test_each_command_mirrors_a_method_and_has_an_example(name, command):
    name = name.removeprefix("panelhouse ")
    assert callable(getattr(Warehouse, name.replace(" ", "_").replace("-", "_")))
    assert f"panelhouse {name}" in command.help


def test_the_help_of_load_table_names_every_format(capsys):
    app(["load", "table", "--help"], standalone_mode=False)
    assert ",".join(FORMATS) in "".join(capsys.readouterr().out.split())


def test_on_windows_a_glob_is_not_expanded_against_files(tmp_path):
    (tmp_path / "APP.csv").write_text("sample,APOE,APP,CLU\nS1,1.5,2.5,3.5\nS2,2.5,3.5,4.5\n")
    script = """
import os, types, typer.core
from panelhouse.cli import main
typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
main()
"""
    arguments = ["load", "table", "APP.csv", "--name", "d", "--markers", "AP*", "--dry-run"]
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=tmp_path, text=True)
    assert "2 samples, 2 features" in printed


def test_compiled_code_with_no_folder_to_go_to_is_explained():
    # numba finds no folder for a function without a file either, and unlike permissions that holds for root.
    script = "import numba, panelhouse.cli as cli; cli.app = lambda **_: numba.njit(lambda: 0, cache=True); cli.main()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "Set NUMBA_CACHE_DIR" in done.stderr
    assert "Traceback" not in done.stderr
