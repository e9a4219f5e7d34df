import duckdb
import numpy as np
import pyarrow as pa

from panelhouse.results.spill import Spill, dropping_written_blocks
from panelhouse.rows import insert


def test_rows_that_were_inserted_leave_memory_before_the_commit():
    spill, rows = Spill(), pa.table({"score": np.arange(100_000.0)})
    kept = [spill.put("scores", rows) for _ in range(10)]
    with duckdb.connect() as connection:
        connection.execute("create table scores (score double, run_id integer); begin")
        before = pa.total_allocated_bytes()
        for part in kept:
            insert(connection, "scores", spill.get(part), run_id=1)
        assert pa.total_allocated_bytes() - before < 2 * rows.nbytes
        assert connection.execute("select count(*), max(score) from scores").fetchone() == (1_000_000, 99_999)


def test_writing_many_parts_leaves_the_users_memory_limit():
    with duckdb.connect(config={"memory_limit": "3.3GiB"}) as connection:
        assert list(dropping_written_blocks(connection, range(50))) == list(range(50))
        [(limit,)] = connection.execute("select current_setting('memory_limit')").fetchall()
        assert limit in ("3.1 GiB", "3.2 GiB")  # DuckDB shows it rounded down
