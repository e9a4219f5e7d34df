import csv
import os
import shutil

import pytest

from panelhouse import Warehouse, WarehouseError
from panelhouse.loaders.errors import LoadError
from panelhouse.marts.builds import update_marts
from tests.warehouse.synthetic import GENES, LABELS, cohort_frame, rows

PRINTABLE = [
    "it's \"so\"'); drop table ph_raw.datasets; --",
    "{{ 7 * 7 }} {% raw %} {# x",
    "../../up",
    "<script>alert(1)</script>&amp;",
    "100% %s %(a)s {0} {name}",
    "$1 $name ? :a $$",
    "back\\slash\\n\\",
    "=1+1",
    "@sum(a1)",
    "[/bold] [a-z] * (",
    "caf\u00e9 \u963f\u5c14 \U0001f9e0",
    "x" * 200,
]
UNPRINTABLE = ["nul\0nul", "esc\x1b[2J\x07", "cr\r=1+1", "two\nlines", "tab\ttab", "turn\u202eround", "long" * 5000]
TEXTS = PRINTABLE + UNPRINTABLE
NAME = "=\"'{{ 1 }}{% ../<b> $1 ? \\ [/x] \u00e9"


def spaced(text):
    """Loaders drop NUL, and white space is tidied."""
    return " ".join(text.replace("\0", "").split())


@pytest.fixture(scope="module")
def odd(_built_file, tmp_path_factory):
    """Each text as a sample id, feature id, attribute key and value and label, in a folder with an odd name."""
    folder = tmp_path_factory.mktemp("text") / "caf\u00e9 it's {{ 1 }} 5% #1"
    folder.mkdir()
    warehouse = Warehouse(shutil.copy(_built_file, folder / "mes donn\u00e9es.duckdb"), quiet=True)
    frame = cohort_frame(3, others=len(TEXTS))
    frame.loc[: len(TEXTS) - 1, "sample_id"] = TEXTS
    frame.loc[48:, "diagnosis"] = TEXTS
    frame["site"] = [TEXTS[row % len(TEXTS)] for row in range(len(frame))]
    frame = frame.replace({"AD": PRINTABLE[0], "healthy": PRINTABLE[1]})
    facts = frame.drop(columns=GENES)
    for text in TEXTS:
        facts[f"{text} key"] = [(NAME, text)[row % 2] for row in range(len(frame))]
    values = cohort_frame(4, others=len(TEXTS))[GENES].join(frame[GENES].add_suffix("2")).iloc[:, : len(TEXTS)]
    values = values.set_axis(TEXTS, axis=1).set_index(frame.sample_id)
    warehouse.load_table(values, name=NAME, samples=facts, orientation="rows")
    classes = {"label": "diagnosis", "case": PRINTABLE[0], "control": PRINTABLE[1], "dataset": NAME}
    for text in PRINTABLE:
        warehouse.define(text, **classes, covariates=f"{text} key", subject="sample_id", stratum="site")
    warehouse.define(NAME, **classes, covariates=f"{UNPRINTABLE[1]} key", stratum="site")
    update_marts(warehouse)
    return warehouse


def test_ids_keys_and_values_reach_the_marts_as_text(odd):
    def stored(column, table, kind):
        return {spaced(text) for (text,) in rows(odd, f"select {column} from {table} where {kind} = ?", NAME)}

    wanted = {spaced(text) for text in TEXTS}
    assert stored("feature_id", "expression", "cohort") == wanted
    assert stored("sample_id", "expression", "cohort") >= wanted
    assert stored("label", "samples", "cohort") == wanted
    assert stored("key", "sample_attributes", "dataset") >= {f"{text.lower()} key" for text in wanted}
    summaries = dict(rows(odd, "select cohort, n_cases + n_controls from cohort_summaries"))
    # Two of the other diagnoses are the very texts that name the classes.
    assert summaries == {"first": 48, "second": 48} | dict.fromkeys([NAME, *PRINTABLE], 50)
    assert set(odd.path.parents[1].rglob("*")) == {odd.path.parent, odd.path}


@pytest.mark.slow
def test_analyses_keep_every_text_and_show_it_harmlessly(odd):
    features = [feature for (feature,) in rows(odd, "select feature_id from cohort_features where cohort = ?", NAME)]
    shown = [
        odd.select(NAME, name=NAME, method="svmfs", max_size=2, repeats=1),
        odd.panel_add(PRINTABLE[0], features, cohort=NAME),
        odd.validate(PRINTABLE[0], protocols="loocv"),
        odd.validate(NAME, on=PRINTABLE[1], keep_shared=True),
        odd.audit(NAME),
        odd.describe(),
        *(odd.describe(NAME, kind=kind) for kind in ("dataset", "cohort", "panel")),
        odd.remove(NAME, kind="dataset"),
    ]
    assert list(odd.panel(PRINTABLE[0]).features) == features
    for each in shown:
        assert str(each).replace("\n", "").isprintable()
        assert "<script>" not in each._repr_html_()
        assert "<b>" not in each._repr_html_()


@pytest.mark.parametrize("name", PRINTABLE)
def test_a_name_is_found_again_and_removed(odd, tmp_path, name):
    (tmp_path / "g\u00e8nes list.txt").write_text("APOE\nCLU\n")
    odd.load_genes(tmp_path / "g\u00e8nes list.txt", name=name)
    assert name in str(odd.pool(name, name))
    assert odd.remove(name, kind="gene list", confirm=True).targets == (("gene list", name), ("pool", name))
    assert rows(odd, "select count(*) from datasets") == [(3,)]


@pytest.mark.parametrize("name", [*UNPRINTABLE, "", " ", "latin\udce9"], ids=lambda name: ascii(name[:12]))
def test_a_name_that_cannot_be_shown_is_refused(built, name):
    for attempt in (
        lambda: built.load_table(cohort_frame(1), name=name),
        lambda: built.define(name, dataset="first", **LABELS),
        lambda: built.pool(name, "genes"),
        lambda: built.select("first", name=name),
    ):
        with pytest.raises(WarehouseError, match="printable characters"):
            attempt()


@pytest.mark.parametrize("text", [NAME, "nul\0nul", "long" * 5000, "latin\udce9"], ids=lambda name: ascii(name[:12]))
def test_looking_for_odd_text_gets_a_message(built, text):
    for attempt in (
        lambda: built.describe(text),
        lambda: built.remove(text),
        lambda: built.validate(text),
        lambda: built.select(text, name="p"),
        lambda: built.panel_add("p", text, cohort="first"),
        lambda: built.define("first", **LABELS | {"label": text}),
        lambda: built.define("first", **LABELS | {"case": text}),
        lambda: built.define("first", **LABELS, where=f"site={text}"),
        lambda: built.sql(f"from {text}"),
    ):
        with pytest.raises((WarehouseError, LoadError)):
            attempt()


def test_a_csv_export_has_one_cell_for_each_text_and_no_formula(built, tmp_path):
    texts = [*TEXTS, "+a1", "-a1", " =1", "\t=1"]
    built.sql("create table texts as select unnest(?) as text", [texts], write=True)
    built.sql_to("from texts", tmp_path / "r\u00e9sultat 1.csv")
    with (tmp_path / "r\u00e9sultat 1.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for [cell] in csv.reader(file)][1:]
    assert cells == [f"'{text}" if text.strip()[0] in "=+-@" else text for text in texts]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_output_survives_an_encoding_that_lacks_its_characters(odd, cli, encoding):
    options = {"env": os.environ | {"PYTHONIOENCODING": encoding}, "encoding": "utf-8", "errors": "replace"}
    done = cli("sql", "select cohort from cohort_summaries", "--format", "csv", "--db", odd.path, **options)
    assert PRINTABLE[10] in done.stdout.splitlines()
    refused = cli("describe", "\u963f\x1b[2J", "--db", odd.path, **options)
    assert "Unknown name '\\u963f\\x1b[2J'" in refused.stderr
