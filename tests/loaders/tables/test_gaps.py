import numpy as np
import pytest

from panelhouse.loaders.errors import LoadError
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


@pytest.mark.parametrize("code", [-999, -99, -9999.0, 99999])
def test_a_code_that_stands_apart_is_a_gap(code):
    table = matrix().abs()
    table.iloc[0, :2] = code
    assert np.isnan(read_table(table).values[0]).tolist() == [True] * 2 + [False] * 6
    assert read_table(table, missing=["none"]).values[0, 0] == code


def test_a_signed_measurement_may_be_minus_99():
    table = matrix().fillna(1).round() - 300
    table.iloc[0, 0] = -99
    np.testing.assert_array_equal(read_table(table).values, table)


def test_a_code_that_fills_much_of_a_marker_is_asked_about_but_not_when_predicting():
    table = cohort().assign(APP=[-999] * 5 + [1.5, 2.5, 3.5])
    with pytest.raises(LoadError, match="--missing -999=low"):
        read_table(table)
    assert np.isneginf(read_table(table, missing=["-999=low"]).values[1, 0])
    assert np.isnan(read_table(table, missing=["-999"]).values[1, 0])
    assert np.isnan(read_table(table, expected_features=["APP"]).values[1, 0])


def test_words_for_gaps_can_be_named(write):
    path = write(cohort().assign(APP=[">ULOQ", "NF", "n.d.", 1.5, 2.5, 3.5, 4.5, 5.5]).to_csv(index=False))
    values = read_table(path, missing=[">*", "NF=low", "n.d."]).values[1, :4]
    np.testing.assert_array_equal(values, [np.nan, -np.inf, np.nan, 1.5])


def test_a_code_is_no_age_but_a_named_zero_leaves_labels_alone():
    dataset = read_table(cohort().assign(age=[-999, *range(70, 77)], group=[0, 1] * 4), missing=["0"])
    assert (len(attribute(dataset, "age")), len(attribute(dataset, "group"))) == (7, 8)
