import datetime

from panelhouse import Warehouse
from tests.warehouse.synthetic import cohort_frame, rows


def test_attributes_are_typed_columns_that_follow_loads_and_removals(tmp_path):
    warehouse = Warehouse(tmp_path / "w.duckdb", quiet=True)
    frame = cohort_frame(1, per_class=2, others=0).drop(columns=["sex", "site"])
    frame["age"], frame['bmi "now"'] = ["70", "unknown", "8", "100"], [20.5, 21, None, 30]
    frame["plate"], frame["scan date"] = ["p1", "2", "3", "4"], "2020-02-29"
    warehouse.load_table(frame, name='it\'s "A"', attributes=['bmi "now"', "age"])
    warehouse.load_table(frame.assign(age=1), name='it\'s "a"', attributes=['bmi "now"', "age"])
    view, second = 'ph_attributes."it\'s ""A"""', 'ph_attributes."it\'s ""a""_2"'
    assert rows(warehouse, f"from {view}")[0] == ("s000", 70, 20.5, "AD", "p1", datetime.date(2020, 2, 29))
    assert rows(warehouse, f"select max(age), count(age), count(*) from {view}") == [(100, 3, 4)]
    warehouse.load_table(frame.assign(age="old"), name='it\'s "A"', attributes='bmi "now"', replace=True)
    assert rows(warehouse, f"select distinct age from {view}") == [("old",)]
    warehouse.remove('it\'s "A"', confirm=True)
    assert rows(warehouse, "select count(*) from duckdb_views() where schema_name = 'ph_attributes'") == [(1,)]
    assert rows(warehouse, f"select sum(age) from {second}") == [(4,)]
