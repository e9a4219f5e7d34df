"""Rows for a declared table, checked against its columns and cast to their types.

Rows that do not fit are a mistake in the code that made them, so they raise `TypeError`, which no command catches.
"""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from panelhouse.loaders.arrays import array_of
from panelhouse.schema.declaration import DeclaredTable, Type

# Arrow would also cast a number to text, or a flag to a number. We cast only within one of these families.
_FAMILIES = (
    (pa.types.is_string, pa.types.is_large_string),
    (pa.types.is_integer, pa.types.is_floating),
    (pa.types.is_boolean,),
    (pa.types.is_timestamp,),
)


def typed_rows(table: DeclaredTable, columns: Mapping[str, Any] | None, constants: Mapping[str, Any]) -> pa.Table:
    """`columns` with `constants` in each row, or without `columns` one row. NaN is null."""
    arrays = {name: _typed(table, name, values) for name, values in (columns or {}).items()}
    lengths = {name: len(array) for name, array in arrays.items()}
    if len(set(lengths.values())) > 1:
        raise TypeError(f"The columns for {table.qualified_name} differ in length: {lengths}.")
    size = 1 if columns is None else max(lengths.values(), default=0)
    for name, value in constants.items():
        if name in arrays:
            raise TypeError(f"{table.qualified_name}.{name} is given both as a column and as a constant.")
        arrays[name] = pa.repeat(_typed(table, name, [value])[0], size)
    return pa.table(arrays)


def _typed(table: DeclaredTable, name: str, values: Any) -> pa.Array:
    if name not in table.columns:
        raise TypeError(f"{table.qualified_name} has no column '{name}'. It has {', '.join(table.columns)}.")
    declared = table.columns[name].type
    try:
        if isinstance(values, str):
            raise TypeError("one text is given in place of a column")
        return _cast(array_of(values), declared)
    except (pa.ArrowException, TypeError, OverflowError) as error:
        raise TypeError(f"{table.qualified_name}.{name} is declared as {declared.sql}, but {error}.") from error


def _cast(array: pa.Array, declared: Type) -> pa.Array:
    """Arrow itself refuses a cast that would lose part of a value."""
    item_type = pa.type_for_alias(declared.arrow)
    target = pa.list_(item_type) if declared.is_list else item_type
    if array.null_count == len(array):
        return pa.nulls(len(array), target)
    is_list = pa.types.is_list(array.type)
    items = array.flatten() if is_list else array
    fits = items.null_count == len(items) or _family(items.type) == _family(item_type)
    if is_list != declared.is_list or not fits:
        raise TypeError(f"the values are {array.type}")
    return array.cast(target)


def _family(arrow_type: pa.DataType) -> int | None:
    for number, tests in enumerate(_FAMILIES):
        if any(test(arrow_type) for test in tests):
            return number
    return None
