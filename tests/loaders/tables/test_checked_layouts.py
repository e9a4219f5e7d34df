"""Layouts that names alone would get wrong."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables import read_table
from tests.loaders.tables.synthetic_table import GENES, attribute, cohort, keys, matrix

LIBRARIES = [f"run{number}" for number in range(1, 9)]
FACTS = ("age", "sex", "bmi", "stage")


def counts():
    random = np.random.default_rng(1)
    values = random.poisson(random.lognormal(5, 1.5, (60, 1)) * random.uniform(0.7, 1.4, 8)) + 1
    return pd.DataFrame(values, pd.Index([f"ENSG{number:011}" for number in range(60)], name="gene"), LIBRARIES)


def following_the_advice(table, match):
    """Asks, and then loads with the first options that the question gives."""
    with pytest.raises(LoadError, match=match) as asked:
        read_table(table)
    words = shlex.split(re.search(r"(--\w+ '[^']+' ?)+", str(asked.value))[0])
    return read_table(table, **{words[0][2:]: words[1::2]})


@pytest.mark.parametrize("name", ["start_position", "gene_length", "AD_mean", "Fold change", "t-test", "Ratio AD/HC"])
def test_a_position_or_a_statistic_is_no_sample(name):
    dataset = read_table(counts().assign(**{name: 120.5}))
    assert dataset.sample_ids == LIBRARIES
    assert name in " ".join(dataset.notes)


@pytest.mark.parametrize(
    "column",
    [
        lambda table: np.arange(60) * 1e6,
        lambda table: table[LIBRARIES[:4]].mean(axis=1).round(2),
        lambda table: table.run1.to_numpy()[::-1],
    ],
    ids=["level", "mean", "order"],
)
def test_a_column_unlike_the_samples_is_a_question_whose_answers_work(column):
    table = counts().assign(Wert=column)
    assert following_the_advice(table, "may be no samples: 'Wert'").sample_ids == LIBRARIES
    assert read_table(table, columns=["*"]).sample_ids == [*LIBRARIES, "Wert"]


def test_a_shallow_library_or_a_sample_of_another_name_is_a_sample():
    table = counts().assign(run8=lambda table: table.run8 // 100, pool=lambda table: table.run1 + 3)
    assert read_table(table).sample_ids == [*LIBRARIES, "pool"]


def test_each_library_in_two_units_loads_once():
    table = pd.concat([(counts() / 7.3).add_suffix("_FPKM"), counts().add_suffix("_count")], axis=1)
    for options, expected in (({}, counts()), ({"columns": ["*fpkm"]}, counts() / 7.3)):
        dataset = read_table(table, **options)
        assert dataset.sample_ids == LIBRARIES
        np.testing.assert_array_equal(dataset.values, expected)
    unknown = table.rename(columns=lambda name: name.replace("FPKM", "scaled"))
    assert len(following_the_advice(unknown, "in different units").sample_ids) == 8


def test_two_visits_are_not_two_units():
    table = pd.concat([counts().add_suffix("_pre"), (counts() + 5).add_suffix("_post")], axis=1)
    assert len(read_table(table).sample_ids) == 16


@pytest.mark.parametrize("name", ["Mean AD", "Gesamt"])
def test_a_row_that_sums_up_others_is_no_sample(name):
    table = cohort().fillna(5)
    table.loc[3.5] = [name, "AD", 71, "Malmö", *table.loc[:3, GENES].mean()]
    assert len(read_table(table.sort_index().reset_index(drop=True)).sample_ids) == 8


def test_values_show_the_orientation_where_names_do_not():
    names = ["".join(letters) for letters in np.random.default_rng(0).choice(list("qxzjkw"), (68, 7))]
    table = counts().set_axis(names[:60]).set_axis(names[60:], axis=1)
    assert read_table(table).sample_ids == read_table(table.T).sample_ids == names[60:]


def test_row_numbers_in_a_sheet_do_not_turn_the_table(write):
    table = counts().set_axis([1, 2, 3, *range(700, 757)])
    sheet = write(pd.DataFrame({"ID": LIBRARIES, "diet": "x"}, index=range(1, 9)).to_csv(), "sheet.csv")
    dataset = read_table(write(table.to_csv()), samples=sheet)
    assert (dataset.sample_ids, keys(dataset)) == (LIBRARIES, {"title", "diet"})


def test_numbers_that_would_all_be_attributes_are_a_question():
    table = pd.DataFrame({"sample": list("abc"), **{f"visit {n}": [1.5, 2.5, n] for n in range(4)}})
    with pytest.raises(LoadError, match="would have no features"):
        read_table(table)
    assert len(read_table(table, markers=["visit*"]).feature_ids) == 4
    assert read_table(table, attributes=["*"]).feature_ids == []


def test_ids_are_found_among_rows_of_attributes(write):
    facts = "".join(f"{name}{cells * 4}\n" for name, cells in [("label", ",a,b"), *[(k, ",1,2") for k in FACTS]])
    dataset = read_table(write(facts + counts().rename_axis("sample_id").to_csv()))
    assert dataset.sample_ids == LIBRARIES


@pytest.mark.parametrize("rule", ["sum", "mean"])
def test_repeated_names_are_kept_apart_or_joined(rule):
    table = matrix().rename({"TREM2": "APP", "GRN": "APP"})
    apart = read_table(table)
    assert [id_ for id_ in apart.feature_ids if "APP" in id_] == ["APP", "APP#2", "APP#3"]
    assert apart.feature_names["name"].to_pylist().count("APP") == 3
    np.testing.assert_allclose(read_table(table, repeated=rule).values, table.groupby(level=0, sort=False).agg(rule))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("AV45", np.arange(8) + 0.5),
        ("Edad", np.arange(8) + 60.5),
        ("TMT", np.arange(8) + 90.5),
        ("site distance", np.arange(8) + 0.5),
        ("Q7", [0, 1] * 4),
        ("Q8", [0, 0.5] * 4),
        ("grp", [10, 20] * 4),
        *((name, np.arange(8) + 20.5) for name in ("MMSE30", "MMSCORE", "Braak6", "yearsSinceOnset")),
    ],
)
def test_what_may_be_the_outcome_is_asked_about_wherever_it_stands(name, values):
    table = cohort()
    table.insert(9, name, values)
    assert following_the_advice(table, "may be clinical facts").feature_ids == GENES


def test_naming_one_attribute_does_not_make_markers_of_the_other_doubts():
    table = cohort().assign(hippocampus=np.arange(8) + 0.5, converted=[0, 1] * 4)
    with pytest.raises(LoadError, match="markers: 'converted'"):
        read_table(table, attributes=["hippocampus"])
    assert read_table(table, attributes=["hippocampus", "none"]).feature_ids == [*GENES, "converted"]


def test_markers_are_those_named_whatever_their_names():
    dataset = read_table(cohort(), markers=["AP*", "age"])
    assert (dataset.feature_ids, "clu" in keys(dataset)) == (["age", "APOE", "APP"], True)


def test_the_gene_y_rna_and_samples_numbered_with_a_hash_are_kept(write):
    assert "Y_RNA" in read_table(matrix().rename({"CLU": "Y_RNA"})).feature_ids
    assert len(read_table(write("id,APP,CLU,GRN\n#1,1,2,3\n#2,,,\n#3,4,5,6\n")).sample_ids) == 3


@pytest.mark.parametrize(
    ("ids", "cells", "expected"),
    [
        (["1", "2"], ["001", "1", "2"], {"1": "b", "2": "c"}),
        (["GSM1", "GSM2"], ["GSM2.CEL.gz", "GSM1.cel", "GSM3.cel"], {"GSM1": "b", "GSM2": "a"}),
        (
            ["2018_CSF_2067_DDA", "2018_CSF_2839-DDA"],
            ["2839", "2067", "5"],
            {"2018_CSF_2067_DDA": "b", "2018_CSF_2839-DDA": "a"},
        ),
    ],
)
def test_a_sheet_finds_its_samples(ids, cells, expected):
    sheet = pd.DataFrame({"sample": cells, "dx": list("abc")})
    assert attribute(read_table(matrix().iloc[:, :2].set_axis(ids, axis=1), samples=sheet), "dx") == expected


def test_a_workbook_may_hold_its_own_feature_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        cohort().to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame({"assay": ["APP"], "symbol": ["APLP1"]}).to_excel(book, sheet_name="Peaks", index=False)
    dataset = read_table(path, features=path)
    assert (dataset.feature_ids, "APLP1" in dataset.feature_names["name"].to_pylist()) == (GENES, True)


def test_masses_and_retention_times_show_that_the_rows_are_compounds():
    described = counts().reset_index(drop=True).assign(Formula="C40H80", mzmed=700.5, **{"RT [min]": 3.5})
    assert read_table(described.set_axis([f"FT{row}" for row in range(60)])).sample_ids == LIBRARIES


def test_a_normalised_copy_of_each_sample_is_no_sample():
    assert read_table(pd.concat([counts(), (counts() * 1.1).add_suffix("_norm")], axis=1)).sample_ids == LIBRARIES


def test_one_sample_in_several_units_is_a_question():
    table = counts().iloc[:, :3].set_axis(["expected_count", "TPM", "FPKM"], axis=1)
    assert following_the_advice(table, "one sample in several units").values.shape == (60, 1)


def test_features_without_an_id_are_counted():
    dataset = read_table(matrix().rename({"CLU": "", "CR1": ""}))
    assert (len(dataset.feature_ids), "Features without an id, left out: 2." in dataset.notes) == (10, True)


@pytest.mark.parametrize(
    "patterns",
    [
        ("{} Methylated Signal", "{} Unmethylated Signal"),
        ("LFQ intensity {}", "iBAQ {}"),
        ("Abundances (Grouped): {}", "Abundances (Grouped) CV [%]: {}"),
    ],
)
def test_two_named_quantities_are_a_question_however_alike_their_values(patterns):
    table = pd.concat([counts().rename(columns=pattern.format) for pattern in patterns], axis=1)
    assert following_the_advice(table, "in different units").sample_ids == list(map(patterns[0].format, LIBRARIES))


def test_two_groups_under_one_quantity_are_not_two_units():
    names = [f"Peak area {group} {number}" for group in ("AD", "HC") for number in range(4)]
    assert read_table(counts().set_axis(names, axis=1)).sample_ids == names


def test_a_marker_that_is_mostly_at_its_floor_is_no_code():
    table = cohort()
    table.insert(9, "Q9", [0.05] * 6 + [1.7, 2.9])
    assert "Q9" in read_table(table).feature_ids


@pytest.mark.parametrize("mark", [" ", "\u00a0", "'"])
def test_a_comma_after_another_separator_of_thousands_is_decimal(write, mark):
    text = f"sample;APOE;CLU\nS1;1{mark}715,087;2{mark}000,125\nS2;426,910;3{mark}455,500\n"
    assert read_table(write(text)).values.tolist() == [[1715.087, 426.91], [2000.125, 3455.5]]


def test_a_rare_gene_among_counts_is_no_code():
    table = counts().rename(index={"ENSG00000000030": "1-Mar"})
    table.loc["1-Mar"] = [0, 1] * 4
    assert len(read_table(table).feature_ids) == 60


def test_doubtful_numbers_without_a_name_are_shown_by_their_place(write):
    table = cohort()
    table.insert(9, "", [0, 1] * 4)
    with pytest.raises(LoadError, match="without a name, from row 2, column 10 on"):
        read_table(write(table.to_csv(index=False)))
