import numpy as np
import pytest

from panelhouse.loaders.tables import read_table
from tests.loaders.tables.synthetic_table import GENES, attribute, cohort, matrix


@pytest.mark.parametrize(
    "word",
    ["<LOD", "< LLOQ", "<0.5", "<0,5", "\u22640.1", "n.d.", "ND", "BDL", "BLQ", "OOR <", "Below LOD", "not detected"],
)
def test_a_value_below_detection_is_minus_infinity_and_other_gaps_are_not(write, word):
    dataset = read_table(write(cohort().assign(APP=[word] * 5 + ["-Inf", 1.5, 2.5]).to_csv(index=False)))
    assert dataset.feature_ids == GENES
    np.testing.assert_array_equal(dataset.values[1], [-np.inf] * 5 + [np.nan, 1.5, 2.5])


def test_nd_as_a_label_stays_a_label():
    dataset = read_table(cohort().drop(columns="group").assign(dementia=["AD"] + ["ND"] * 7))
    assert (dataset.feature_ids, attribute(dataset, "dementia")["P01"]) == (GENES, "ND")


@pytest.mark.parametrize("counter", ["__no_feature", "X__ambiguous", "N_unmapped", "N_noFeature"])
def test_reads_of_no_gene_are_controls_outside_the_library_size(counter):
    table = matrix()
    table.loc[counter] = 1e6
    dataset = read_table(table)
    assert dataset.controls == {counter}
    np.testing.assert_allclose(dataset.library_sizes(), matrix().sum())
