"""A short way to declare a described table."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

METADATA = sa.MetaData()

TEXT = sa.String()
INTEGER = sa.Integer()
BIGINT = sa.BigInteger()
NUMBER: TypeEngine[float] = sa.Double()
FLAG = sa.Boolean()
MOMENT = sa.DateTime()
TEXTS = sa.ARRAY(TEXT)
NUMBERS = sa.ARRAY(NUMBER)

Declared = tuple[TypeEngine, str]

DATASET = TEXT, "Name of the dataset."
COHORT = TEXT, "Name of the cohort."
SAMPLE = TEXT, "The sample's id in its dataset."
FEATURE = TEXT, "The feature's id in its dataset."
GENE = TEXT, "Current HGNC symbol."


def table(qualified_name: str, description: str, /, **columns: Declared) -> sa.Table:
    schema, name = qualified_name.split(".")
    declared = (sa.Column(column, kind, comment=text) for column, (kind, text) in columns.items())
    return sa.Table(name, METADATA, *declared, schema=schema, comment=description)


RUN = INTEGER, "The run that wrote the row."
PANEL = TEXT, "Name of the panel."


def result(name: str, description: str, /, *, latest_by: str, **columns: Declared) -> sa.Table:
    """A table of `ph_history`. Its bare name shows, for each value of the columns `latest_by`, the last run."""
    declared = table(f"ph_history.{name}", description, run_id=RUN, **columns)
    declared.info["latest_by"] = latest_by
    return declared


@dataclass(frozen=True)
class Parent:
    """A result that has details. Their bare names show the rows of its latest runs, with its `carried` columns."""

    name: str
    carried: str
    keys: tuple[str, ...] = ()

    def detail(self, name: str, description: str, /, **columns: Declared) -> sa.Table:
        own = METADATA.tables[f"ph_history.{self.name}"].columns
        keys = {key: (own[key].type, str(own[key].comment)) for key in self.keys}
        declared = table(f"ph_history.{name}", description, run_id=RUN, **keys, **columns)
        declared.info["parent"] = self
        return declared
