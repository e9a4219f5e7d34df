import numpy as np
import pandas as pd
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables import read_overrides, read_table
from tests.loaders.tables.synthetic_table import (
    GENES,
    SAMPLES,
    assert_has_values,
    assert_is_cohort,
    attribute,
    cohort,
    keys,
    matrix,
)


def gene_names(dataset):
    return {row["feature_id"]: row["name"] for row in dataset.feature_names.to_pylist()}


@pytest.mark.parametrize(
    "name",
    [
        "Age (years)",
        "AgeAtVisit",
        "MMSE",
        "MoCA total",
        "_t-tau [ng/L]",
        "Batch",
        "subject",
        "lab_id",
        "BMI kg/m2",
        "y",
    ],
)
def test_a_numeric_clinical_column_is_never_a_feature(name):
    frame = cohort()
    frame.insert(9, name, np.arange(8) * 1.5)
    dataset = read_table(frame)
    assert dataset.feature_ids == GENES
    assert name.lower() in keys(dataset)
    assert name in " ".join(dataset.notes)


@pytest.mark.parametrize(
    "name", ["AGER", "BMI1", "CDR2", "RIN3", "Sex hormone-binding globulin", "MHC class I", "lipid"]
)
def test_a_marker_with_a_clinical_sounding_name_stays_a_feature(name):
    assert name in read_table(cohort().rename(columns={"CLU": name})).feature_ids


@pytest.mark.parametrize(
    ("position", "name", "values"),
    [
        (2, "NFL", np.arange(8) + 0.5),
        (4, "hippocampus", np.arange(8) + 0.5),
        (16, "AD", [1, 0] * 4),
        (16, "ZQ7", range(20, 28)),
    ],
)
def test_numbers_that_stand_apart_are_asked_about(position, name, values):
    frame = cohort()
    frame.insert(position, name, values)
    with pytest.raises(LoadError, match=f"--attributes '{name}'"):
        read_table(frame)
    assert read_table(frame, attributes=[name.lower()]).feature_ids == GENES
    assert name in read_table(frame, attributes=["none"]).feature_ids


def test_a_glob_that_matches_nothing_lists_the_near_columns():
    with pytest.raises(LoadError, match=r"'TRM2' matches nothing.*'TREM2'"):
        read_table(cohort(), attributes=["TRM2"])


@pytest.mark.parametrize("cells", [["high", *range(7)], [">ULOQ"] * 6 + [1.5, 2.5], ["12%"] * 8])
def test_text_among_numbers_is_refused_with_its_place(write, cells):
    path = write(cohort().assign(APP=cells).to_csv(index=False))
    with pytest.raises(LoadError, match=f"row 2, column 6: '{cells[0]}' is text among the numbers of 'APP'"):
        read_table(path)


def test_duplicate_and_absent_ids_are_refused(write):
    table = cohort().to_csv(index=False)
    for old, new, message in [
        ("P03", "P01", "duplicate sample id: 'P01' is at row 3, column 1 and at row 5, column 1"),
        ("P03", "", "row 5, column 1: a sample has no id"),
    ]:
        with pytest.raises(LoadError, match=message):
            read_table(write(table.replace(old, new)))
    with pytest.raises(LoadError, match="duplicate sample id: 'P01' is at row 1, column 3"):
        read_table(write(matrix().to_csv().replace("P03", "P01")))


def test_ids_keep_their_leading_zeros(write):
    assert read_table(write("sample,APP,CLU\n007,1,2\n1e5,3,4\n")).sample_ids == ["007", "1e5"]


def test_samples_without_ids_are_numbered_and_a_repeated_patient_is_an_attribute():
    dataset = read_table(cohort().drop(columns="sample_id").assign(patient=[1, 1, 2, 3, 4, 5, 6, 7]))
    assert (dataset.sample_ids[0], dataset.feature_ids) == ("sample_1", GENES)
    assert attribute(dataset, "patient")["sample_2"] == "1"


@pytest.mark.parametrize(
    ("corner", "names", "key"),
    [
        ("gene", ["AD", "control"] * 4, "title"),
        ("CLASS", ["AD", "NDC"] * 4, "class"),
        ("", [f"AD.{n}" for n in range(8)], "title"),
    ],
)
def test_column_names_that_carry_the_label_are_an_attribute(write, corner, names, key):
    dataset = read_table(write(matrix().set_axis(names, axis=1).rename_axis(corner).to_csv()))
    assert dataset.feature_ids == GENES
    assert list(attribute(dataset, key).values()) == names


def test_ids_are_found_under_a_row_of_labels(write):
    dataset = read_table(write("group" + ",AD,control" * 4 + "\n" + matrix().to_csv()))
    assert_has_values(dataset)
    assert attribute(dataset, "group")["P01"] == "control"


def test_columns_that_describe_features_are_no_samples():
    probes = [f"{number}_at" for number in range(12)]
    frame = matrix().reset_index(names="Symbol").assign(Length=1500, Chr="1", pvalue=0.5).set_axis(probes)
    dataset = read_table(frame)
    assert dataset.sample_ids == SAMPLES
    assert gene_names(dataset) == dict(zip(probes, GENES, strict=True))


def test_feature_ids_may_follow_the_values(write):
    assert_has_values(read_table(write(matrix().assign(Gene=GENES).to_csv(index=False))))


def test_a_row_of_units_is_no_sample(write):
    header, rest = cohort().to_csv(index=False).split("\n", 1)
    assert_is_cohort(read_table(write(f"{header}\n,,years,{',pg/mL' * 12}\n{rest}")))


def test_an_orientation_that_nothing_shows_is_asked_for(write):
    path = write("id,k,l,m\nu,1,2,3\nv,4,5,6\n")
    with pytest.raises(LoadError, match="--orientation"):
        read_table(path)
    assert read_table(path, orientation="rows").sample_ids == ["u", "v"]
    assert read_table(path, orientation="columns").sample_ids == ["k", "l", "m"]
    assert read_table(path, samples=write("id,group\nk,a\nl,b\n", "sheet.csv")).feature_ids == ["u", "v"]
    with pytest.raises(LoadError, match="'rows' or 'columns'"):
        read_table(path, orientation="wide")


@pytest.mark.parametrize(
    "content",
    [
        "m1,m2\n1,2.5\n",
        "id,m1,m2\nnew,1,2.5\n",
        "m1;age;m2\n1;70;2,5\n",
        "marker,value\nm1,1\nm2,2.5\n",
        ",new\nm1,1\nm2,2.5\n",
        "id,new\nsex,F\nage,70\nm1,1\nm2,2.5\n",
    ],
)
def test_expected_features_settle_a_file_of_one_sample(write, content):
    dataset = read_table(write(content), expected_features=["m1", "m2"])
    assert (dataset.feature_ids, dataset.values.tolist()) == (["m1", "m2"], [[1], [2.5]])


def test_one_marker_of_one_sample_is_a_table(write):
    assert read_table(write("m1\n1\n"), expected_features=["m1"]).values.tolist() == [[1]]


@pytest.mark.parametrize(
    ("header", "ids", "named"),
    [
        ("ID_REF", ["7892501", "348", "351"], []),
        ("EntrezID", ["7157", "348", "351"], ["7157", "348", "351"]),
        ("GeneID", ["1", "2", "3"], []),
        ("probe", ["X11", "X104", "X123"], []),
        ("probe", ["F1", "F2", "F3"], []),
        ("protein", ["IL6", "IL8", "IL10"], ["IL6", "IL8", "IL10"]),
        ("metabolite", ["Met", "urea", "valine", "xylose", "serine", "glucose"], []),
    ],
)
def test_ids_are_taken_for_gene_names_only_where_they_are(header, ids, named):
    frame = pd.DataFrame({header: ids, "GSM1": 1.5, "GSM2": 2.5})
    assert list(gene_names(read_table(frame))) == named


def test_a_sample_sheet_joins_by_whichever_column_has_the_ids(write):
    sheet = cohort()[["group", "age", "sample_id", "site"]][::-1]
    assert_is_cohort(read_table(matrix(), samples=sheet))
    assert_is_cohort(read_table(matrix(), samples=write(sheet.set_index("sample_id").T.to_csv())))


def test_a_sample_sheet_finds_ids_that_r_rewrote():
    values = matrix().iloc[:, :2].set_axis(["X1.A", "X2.B"], axis=1)
    dataset = read_table(values, samples=pd.DataFrame({"Sample:": ["1-A", "3-C"], "Disease State:": ["AD", "MCI"]}))
    assert attribute(dataset, "disease state") == {"X1.A": "AD"}
    assert "Not in the sample sheet, so without its attributes: 'X2.B'." in dataset.notes


@pytest.mark.parametrize(
    ("sheet", "message"),
    [("id,group\nQ1,AD\n", "such as 'P00'.*has 'Q1'"), ("id,group\nP01,AD\nP01,MCI\n", "'P01' twice")],
)
def test_a_sample_sheet_that_does_not_fit_is_refused(write, sheet, message):
    with pytest.raises(LoadError, match=message):
        read_table(matrix(), samples=write(sheet))


def test_a_sample_sheet_alone_is_a_dataset_without_values():
    dataset = read_table(cohort().drop(columns=GENES).assign(remark=None))
    assert (dataset.sample_ids, dataset.values.shape, keys(dataset)) == (SAMPLES, (0, 8), {"group", "age", "site"})


def test_a_feature_sheet_overrules_ids_and_marks_controls(write):
    dataset = read_table(cohort(), features=write("assay,symbol,is_control\nAPP,APLP1,no\nCLU,,yes\nCR1,,no\n"))
    assert dataset.controls == {"CLU"}
    assert gene_names(dataset) == {gene: gene for gene in GENES if gene != "CLU"} | {"APP": "APLP1"}
    assert len(dataset.sources) == 2


@pytest.mark.parametrize(
    "content", ["sample_id,key,value\nP01,Age,70.5\nP02,sex,NA\n", "Sample;Age;Sex\r\nP01;70,5;\r\nP02;;NA\r\n"]
)
def test_overrides_read_the_same_long_or_wide(write, content):
    assert read_overrides(write(content)).to_pydict() == {
        "sample_id": ["P01", "P02"],
        "key": ["age", "sex"],
        "value": ["70.5", None],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("P01,age,70\n", "needs a header row"),
        ("sample_id,age\n", "no corrections"),
        ("sample_id,age\nP01,70\nP01,71\n", "row 3 gives 'P01' a second"),
        ("sample_id,key,value\nP01,age,1\n,age,70\n", "row 3: the value '70' lacks"),
    ],
)
def test_unclear_overrides_are_refused(write, content, message):
    with pytest.raises(LoadError, match=message):
        read_overrides(write(content))
