"""A published figure's query reads stored tables, and can do nothing else."""

from contextlib import closing

import pytest

from panelhouse.errors import WarehouseError
from panelhouse.studies import figures, sandbox


def measured(warehouse, query, value=1.0):
    table = {"source": "Synthetic", "figure": "A figure", "value": value, "query": query}
    with warehouse.reading() as connection, closing(sandbox.Sandbox()) as sealed:
        published = figures.read_published(table, sealed)
        return [figure.measured for figure in figures.measure(connection, published, sealed)]


def test_a_query_gives_one_number_or_labelled_ones(finished):
    assert measured(finished, "select count(*) from SAMPLES where is_case;") == [24]
    assert measured(finished, "select label, count(*) from samples group by 1", {"PD": 6, "MS": 1}) == [6, None]
    assert measured(finished, "select 1 where false") == measured(finished, "") == [None]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select count(*) from read_text('{folder}/first.csv')", "not files or addresses"),
        ("select count(*) from '{folder}/first.csv'", "not files or addresses"),
        ("select count(*) from glob('{folder}/*')", "not files or addresses"),
        ("select count(*) from query('from read_text(''{folder}/first.csv'')')", "not files or addresses"),
        ("copy (select 1) to '{folder}/written.csv'", "single SELECT"),
        ("set enable_external_access = true", "single SELECT"),
        ("select count(*) from query", "failed"),
        ("select 'text'", "must select a number"),
        ("select 'label', 1", "must select a number"),
        ("select * from range(2)", "several rows"),
    ],
)
def test_other_queries_are_refused(finished, study, tmp_path, query, message):
    with pytest.raises(WarehouseError, match=message):
        measured(finished, query.format(folder=tmp_path.as_posix().replace("'", "''")))
    assert not (tmp_path / "written.csv").exists()


def test_an_endless_query_is_stopped(finished, monkeypatch):
    monkeypatch.setattr(sandbox, "QUERY_SECONDS", 0.2)
    with pytest.raises(WarehouseError, match="took over"):
        measured(finished, "select sum(range % 7) from range(1000000000000000)")
