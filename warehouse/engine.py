"""A SQLAlchemy engine that shares the file with the warehouse's own connections and with dbt."""

import sqlalchemy as sa
from duckdb_sqlalchemy import ConnectionWrapper

from panelhouse.marts.builds import update_marts
from panelhouse.store import Store


def create_engine(store: Store) -> sa.Engine:
    def connect() -> ConnectionWrapper:
        update_marts(store.for_queries())
        return ConnectionWrapper(store.open_as_allowed())

    # Without a pool, closing a connection lets go of the file.
    url = sa.URL.create("duckdb", database=str(store.path))
    return sa.create_engine(url, creator=connect, poolclass=sa.NullPool)
