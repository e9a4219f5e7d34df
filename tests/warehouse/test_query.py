import io
import json

import pandas as pd
import pytest
import sqlalchemy as sa

from panelhouse import WarehouseError
from panelhouse.query import in_memory
from tests.warehouse.synthetic import LABELS, rows


@pytest.mark.parametrize(
    "query",
    ["drop view measurements", "commit; delete from ph_raw.datasets", "explain analyze delete from ph_raw.datasets"],
)
def test_sql_is_read_only_unless_asked(built, query):
    with pytest.raises(WarehouseError):
        built.sql(query)
    assert rows(built, "select count(*) from datasets") == [(2,)]


def test_a_write_is_one_transaction(built):
    with pytest.raises(WarehouseError, match="nowhere"):
        built.sql("create table mine as select 1 as a; from nowhere", write=True)
    built.sql("create table mine as select 2 as a", write=True)
    assert built.sql("from mine").a.tolist() == [2]


def test_each_format_gives_the_same_rows(built, tmp_path):
    query = "select sample_id, age, is_case from samples where cohort = 'first' and is_case order by 1"
    for ending, read in (("csv", pd.read_csv), ("json", pd.read_json), ("parquet", pd.read_parquet)):
        built.sql_to(query, tmp_path / f"out.{ending}")
        pd.testing.assert_frame_equal(read(tmp_path / f"out.{ending}"), built.sql(query), check_dtype=False)


def test_a_failed_export_leaves_the_old_file(built, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(WarehouseError):
        built.sql_to("from nowhere", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"
    with pytest.raises(WarehouseError, match="the warehouse itself"):
        built.sql_to("select 1", built.path)


def test_text_stays_text_in_exports_and_terminals(built):
    def written(format):
        stream = io.StringIO()
        built.sql_to(
            "select '=1+1' as a, -2 as b, '-3' as c, chr(27) || '[2J' as d, 'nan'::double as e", stream, format=format
        )
        return stream.getvalue()

    assert written("csv").splitlines()[1].startswith("'=1+1,-2,-3,")
    assert "\x1b" not in written("table")
    assert json.loads(written("json")) == [{"a": "=1+1", "b": -2, "c": "-3", "d": "\x1b[2J", "e": None}]


def test_the_engine_the_warehouse_and_dbt_share_one_process(built):
    with built.engine.connect() as connection:
        metrics = sa.Table("metrics", sa.MetaData(), autoload_with=connection)
        connection.commit()
        built.define("third", dataset="first", **LABELS)
        built.select("third", name="p", nested=False)
        assert connection.execute(sa.select(metrics.c.protocol)).all() == [("search",)]
    assert len(pd.read_sql("select * from samples", built.engine)) == 3 * 54


def test_a_database_in_memory_draws_no_progress_bar():
    with in_memory() as connection:
        assert connection.execute("select current_setting('enable_progress_bar')").fetchall() == [(False,)]
