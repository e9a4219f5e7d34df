"""The conditions of `define --where`: reading them, and refusing those that cannot be decided."""

import re
from enum import StrEnum
from typing import NamedTuple

from panelhouse.errors import WarehouseError, listed
from panelhouse.inputs.keys import Keys
from panelhouse.marts.preview import Preview
from panelhouse.rows import records
from panelhouse.store import Connection


class Comparison(StrEnum):
    """The first two take a glob, and the others a number."""

    MATCHES = "="
    DIFFERS = "!="
    AT_MOST = "<="
    AT_LEAST = ">="
    BELOW = "<"
    ABOVE = ">"

    @property
    def takes_number(self) -> bool:
        return self not in (Comparison.MATCHES, Comparison.DIFFERS)


class Filter(NamedTuple):
    key: str
    comparison: Comparison
    operand: str


_SIGN = re.compile("|".join(Comparison))
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)


def read_filter(text: str, keys: Keys) -> Filter:
    """A key may have a sign in it, as `age>65` has. What stands before the first = is tried first."""
    signs = [(sign.start(), Comparison(sign[0])) for sign in _SIGN.finditer(text) if text[: sign.start()].strip()]
    if not signs:
        raise WarehouseError(f"--where takes KEY=GLOB, KEY!=GLOB or a comparison such as 'age>=65', but got '{text}'.")
    splits = [(text.index("="), Comparison.MATCHES)] if "=" in text else []
    splits += reversed(signs)
    at, comparison = next((split for split in splits if keys.has(text[: split[0]])), signs[0])
    found = Filter(keys.named(text[:at].strip()), comparison, text[at + len(comparison) :].strip())
    if comparison.takes_number and not _NUMBER.fullmatch(found.operand):
        raise WarehouseError(
            f"In --where '{text}', {comparison} needs a number, and '{found.operand}' is none. For text, use = or !=."
        )
    return found


def check_comparisons(connection: Connection, preview: Preview) -> None:
    """A value such as `<200` is on neither side of a bound. It is refused, unless != leaves it out."""
    rules, attributes = preview.table("stg_cohort_rules"), preview.table("int_cohort_attributes")
    unread = records(
        connection,
        f"""select key, list(sample_id order by sample_id) as samples, list(distinct value order by value) as texts
        from {attributes} as attributes
        where key in (select key from {rules} where comparison not in ('=', '!='))
            and {preview.macro("unless_unknown")("value")} is not null
            and {preview.macro("as_quantity")("value", "key")} is null
            and not exists (
                from {rules} as rules
                where rules.key = attributes.key and comparison = '!='
                    and {preview.macro("matches")("value", "pattern")}
            )
        group by key order by key""",
    )
    for row in unread:
        raise WarehouseError(
            f"--where compares '{row['key']}' with a number, but it is {listed(row['texts'])} in "
            f"{listed(row['samples'])}. Give them numbers with --overrides, or leave them out with "
            f"--where '{row['key']}!={row['texts'][0]}'."
        )
