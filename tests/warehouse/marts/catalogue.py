"""All that a build decides, for comparing two warehouses."""

from tests.warehouse.durability.crashes import contents

CATALOGUE = [
    "select schema_name, table_name, sql, comment from duckdb_tables()",
    "select schema_name, view_name, sql, comment from duckdb_views() where not internal",
    "select schema_name, table_name, column_name, data_type, comment from duckdb_columns() where not internal",
    "select schema_name, function_name, parameters, macro_definition from duckdb_functions() where not internal",
]


def everything(warehouse):
    with warehouse.reading() as connection:
        catalogue = [connection.execute(f"{query} order by all").fetchall() for query in CATALOGUE]
        return [*catalogue, contents(connection, marts=True), connection.execute("from ph_raw.mart_builds").fetchall()]
