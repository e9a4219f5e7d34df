import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from panelhouse.loaders.arrays import array_of

ITEMS = [st.text(), st.booleans(), st.integers(-(2**40), 2**40), st.floats(), st.floats() | st.integers(-9, 9)]
COLUMNS = st.one_of([st.lists(st.none() | each) for each in (*ITEMS, *map(st.lists, ITEMS))])


@given(COLUMNS)
def test_a_column_has_the_values_that_arrow_gives_it(column):
    ours, theirs = array_of(column), pa.array(column, from_pandas=True)
    assert ours.to_pylist() == theirs.to_pylist()


@pytest.mark.parametrize("column", [np.array([1.5, np.nan, 2])[::2], np.array(["é", ""]), np.arange(3) > 1, range(3)])
def test_arrays_keep_their_types(column):
    assert array_of(column).equals(pa.array(column, from_pandas=True))
