import numpy as np
import pandas as pd
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables import read_table
from tests.loaders.tables.synthetic_table import GENES, SAMPLES, assert_is_cohort, attribute, cohort, keys, matrix


def melted(feature="analyte", value="value"):
    return cohort().melt(["sample_id", "group", "age", "site"], var_name=feature, value_name=value)


@pytest.mark.parametrize("names", [("analyte", "value"), ("Gene", "Concentration"), ("variable", "glow")])
def test_a_long_table_pivots_by_its_headers(write, names):
    assert_is_cohort(read_table(write(melted(*names).to_csv())))


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_does_not_matter_and_absent_pairs_are_gaps(seed):
    rows = melted().sample(frac=0.9, random_state=seed)
    dataset = read_table(rows)
    expected = rows.pivot(index="analyte", columns="sample_id", values="value")
    np.testing.assert_array_equal(dataset.values, expected.loc[dataset.feature_ids, dataset.sample_ids])


def test_other_headers_need_the_option_and_the_other_columns_are_accounted_for():
    rows = melted("what", "how much").assign(cv=np.arange(96), symbol=lambda rows: rows.what.replace("APP", "APLP1"))
    with pytest.raises(LoadError, match="--long"):
        read_table(rows)
    assert_is_cohort(dataset := read_table(rows, long="sample_id, what, how much"))
    assert "APLP1" in dataset.feature_names["name"].to_pylist()
    assert "left out: 'cv'" in " ".join(dataset.notes)


def test_the_samples_of_a_long_table_may_have_any_header():
    assert_is_cohort(read_table(melted("Assay", "Mean Conc.").rename(columns={"sample_id": "Tube"})))


def test_rival_columns_of_values_are_asked_about():
    with pytest.raises(LoadError, match="--long 'sample_id,analyte,value'"):
        read_table(melted().assign(intensity=2.5))


def test_two_values_for_a_pair_are_replicates_or_visits_as_the_user_says():
    rows = pd.concat([melted().assign(visit=1), melted().assign(visit=2, value=lambda rows: rows.value + 2)])
    with pytest.raises(LoadError, match="gives 'P00' a second value of 'APOE'"):
        read_table(rows)
    np.testing.assert_allclose(read_table(rows, repeated="mean").values, matrix() + 1)
    visits = read_table(rows, long="sample_id+visit,analyte,value")
    assert (visits.values.shape, attribute(visits, "visit")["P03_2"]) == ((12, 16), "2")


def test_a_wide_table_of_repeated_patients_is_not_taken_for_a_long_one():
    dataset = read_table(cohort().drop(columns="sample_id").assign(patient=list("aabbccdd"), assay=["x", "y"] * 4))
    assert (len(dataset.sample_ids), dataset.feature_ids) == (len(SAMPLES), GENES)
    assert {"patient", "assay"} <= keys(dataset)
