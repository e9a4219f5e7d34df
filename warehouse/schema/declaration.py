"""A short way to declare a described table. Every command reads these objects, so they import nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Type(NamedTuple):
    """A column's type, as DuckDB and as Arrow name it. For a list, `arrow` is the type of its items."""

    sql: str
    arrow: str

    @property
    def is_list(self) -> bool:
        return self.sql.endswith("[]")


TEXT = Type("VARCHAR", "string")
INTEGER = Type("INTEGER", "int32")
BIGINT = Type("BIGINT", "int64")
NUMBER = Type("DOUBLE", "float64")
FLAG = Type("BOOLEAN", "bool")
MOMENT = Type("TIMESTAMP", "timestamp[us]")
TEXTS = Type("VARCHAR[]", "string")
NUMBERS = Type("DOUBLE[]", "float64")


class Earlier(NamedTuple):
    """The value of a column in the rows that were written before it was declared. Without one, they have null."""

    value: object


class DeclaredColumn(NamedTuple):
    type: Type
    description: str
    earlier: Earlier | None = None


Declared = tuple[Type, str] | tuple[Type, str, Earlier]


@dataclass(frozen=True)
class DeclaredTable:
    """A table with `latest_by` or a `parent` holds results, and has a view under its bare name.

    `earlier_rows` is a query of the rows that it starts with in a file from before it was declared.
    """

    schema: str
    name: str
    description: str
    columns: dict[str, DeclaredColumn]
    latest_by: str | None = None
    parent: "Parent | None" = None
    earlier_rows: str | None = None

    @property
    def qualified_name(self) -> str:
        return f"{self.schema}.{self.name}"

    def for_checksum(self, row: Mapping[str, object]) -> dict[str, object]:
        """The row without the columns that have their `Earlier` value, so that adding one changes no checksum."""
        return {name: value for name, value in row.items() if self.columns[name].earlier != Earlier(value)}


# By qualified name. Importing `panelhouse.schema` fills it.
TABLES: dict[str, DeclaredTable] = {}

DATASET = TEXT, "Name of the dataset."
COHORT = TEXT, "Name of the cohort."
SAMPLE = TEXT, "The sample's id in its dataset."
FEATURE = TEXT, "The feature's id in its dataset."
GENE = TEXT, "Current HGNC symbol."
GENE_LIST = TEXT, "Name of the gene list."
NETWORK = TEXT, "Name of the network."
RUN = INTEGER, "The run that wrote the row."
PANEL = TEXT, "Name of the panel."
CI_LOW = NUMBER, "Lower end of the 95% interval."
CI_HIGH = NUMBER, "Upper end of the 95% interval."
FDR = NUMBER, "Benjamini and Hochberg's false discovery rate over all features."
OUTCOME = TEXT, "two classes, time to an event, a number or several classes.", Earlier("two classes")
PREDICTED_GROUP = (
    TEXT,
    "The risk group for a time to an event (low, middle or high), or the call among several classes.",
)


def table(qualified_name: str, description: str, /, **columns: Declared) -> DeclaredTable:
    schema, name = qualified_name.split(".")
    return _register(DeclaredTable(schema, name, description, _columns(**columns)))


def result(
    name: str, description: str, /, *, latest_by: str, earlier_rows: str | None = None, **columns: Declared
) -> DeclaredTable:
    """A table of `ph_history`. Its bare name shows, for each value of the columns `latest_by`, the last run."""
    own = _columns(run_id=RUN, **columns)
    return _register(
        DeclaredTable("ph_history", name, description, own, latest_by=latest_by, earlier_rows=earlier_rows)
    )


@dataclass(frozen=True)
class Parent:
    """A result that has details. Their bare names show the rows of its latest runs, with its `carried` columns."""

    name: str
    carried: str
    keys: tuple[str, ...] = ()

    def detail(self, name: str, description: str, /, **columns: Declared) -> DeclaredTable:
        own = TABLES[f"ph_history.{self.name}"].columns
        keys = {key: own[key] for key in ("run_id", *self.keys)}
        return _register(DeclaredTable("ph_history", name, description, keys | _columns(**columns), parent=self))


def _columns(**columns: Declared) -> dict[str, DeclaredColumn]:
    return {name: DeclaredColumn(*declared) for name, declared in columns.items()}


def _register(declared: DeclaredTable) -> DeclaredTable:
    TABLES[declared.qualified_name] = declared
    return declared
