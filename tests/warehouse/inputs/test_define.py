import numpy as np
import pytest
from typer.testing import CliRunner

from panelhouse import Warehouse, WarehouseError
from panelhouse.cli import app
from panelhouse.marts.preview import Preview
from tests.warehouse.synthetic import GENES, LABELS, cohort_frame, rows


@pytest.fixture
def define(tmp_path):
    """Loads a frame and defines a cohort on it. Returns the summary and the samples, without running dbt."""

    def run(frame, **options):
        warehouse = Warehouse(tmp_path / "defined.duckdb", quiet=True)
        warehouse.load_table(frame, name="d", replace=True)
        summary = warehouse.define("d", **LABELS | options)
        with warehouse.reading() as connection:
            return summary, connection.sql(f"from {Preview(connection, 'd').table('samples')}").df()

    return run


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "diagnossis"}, "Did you mean 'diagnosis'"),
        ({"case": "Alzheimer"}, "'AD', 'healthy', 'PD'"),
        ({"max_missing": 20}, "a share from 0 to 1"),
        ({"normalise": "size-factors"}, "are for read counts"),
        ({"normalise": "median", "scale": "none"}, "shifts logarithms"),
        ({"case": "*"}, "both case and control"),
        ({"where": "sample_id=f000"}, "1 cases and 0 controls"),
        ({"where": "sample_id=f0[02]0"}, "at least 3 of each"),
        ({"where": "site"}, "KEY=GLOB"),
        ({"covariates": "diagnosis"}, "erase the signal"),
        ({"covariates": "sample_id"}, "too many to correct for"),
        ({"sex": "site", "covariates": "sex"}, "cannot be called 'sex'"),
        ({"scale": "ln"}, "floor-log2"),
        ({"expect_cases": 25}, "25 cases"),
        ({"dataset": "third"}, "Unknown dataset"),
    ],
)
def test_a_bad_definition_is_refused_and_leaves_the_old_one(built, options, message):
    before = rows(built, "from ph_raw.input_versions order by all")
    with pytest.raises(WarehouseError, match=message):
        built.define("first", **LABELS | options)
    assert rows(built, "from ph_raw.input_versions order by all") == before


def test_ages_and_sexes_are_read_as_people_write_them(define):
    ages = {"63 years": 63, "12 months": 1, ">90": 90, "70.8": 70.8, "60-69": 64.5, "71 y 6 m": 71.5, "90+": 90}
    unknown = ["?", "unk", "85 days", "00 years", "elderly"]
    sexes = {"Female": "female", "m": "male", "MALE ": "male", "woman": "female", "unknown": None}
    frame = cohort_frame(1).astype({"age": str}).rename(columns={"age": "Age (years)", "sex": "Gender"})
    frame.loc[:11, "Age (years)"] = [*ages, *unknown]
    frame.loc[12:16, "Gender"] = list(sexes)
    summary, samples = define(frame)
    np.testing.assert_allclose(samples.age[:12], [*ages.values(), *[np.nan] * 5])
    assert samples.sex[12:17].fillna("").tolist() == [sex or "" for sex in sexes.values()]
    assert samples.exclusion_reason[7:12].tolist() == [
        "age is missing",
        "age is missing",
        "age '85 days' cannot be right among adults",
        "age '00 years' cannot be right among adults",
        "age 'elderly' is not understood",
    ]
    assert samples.exclusion_reason[16] == "sex is missing"
    assert "s001 (1.0)" in summary.notes[0]
    assert define(frame, adjust=False)[0].n_cases == 24


def test_overrides_correct_a_sample_but_not_its_dataset(built, tmp_path):
    (tmp_path / "fix.csv").write_text("sample_id,key,value\nf000,diagnosis,healthy\nf001,age,NA\n")
    summary = built.define("first", **LABELS, overrides=tmp_path / "fix.csv")
    assert (summary.n_cases, summary.n_controls) == (22, 25)
    assert rows(built, "select value from sample_attributes where sample_id = 'f000' and key = 'diagnosis'") == [
        ("AD",)
    ]


def test_coded_sex_is_corrected_for_without_guessing_who_is_female(define):
    frame = cohort_frame(1)
    summary, samples = define(frame.assign(sex=(frame.sex == "F") + 1))
    assert (summary.n_cases, summary.covariates) == (24, ("age", "sex"))
    assert samples.sex.isna().all()


def test_spellings_map_to_one_class_and_one_stratum(define):
    frame = cohort_frame(1)
    frame.loc[:1, "diagnosis"] = ["ad", "Alzheimer's\u00a0disease"]
    frame.loc[:2, "site"] = ["NORTH", "Sowth", "north"]
    summary, samples = define(frame, case=["AD", "alzheimer's d*"], stratum="site", stratum_names="south=so?th")
    assert summary.n_cases == 24
    assert samples.stratum.nunique() == 2


@pytest.mark.parametrize(
    ("convert", "scale"),
    [(lambda v: v, "log2"), (np.log2, "none"), (lambda v: v / 1e4, "log2"), (lambda v: v.round(), "log2")],
)
def test_the_scale_is_told_from_the_values(define, convert, scale):
    frame = cohort_frame(1)
    frame[GENES] = convert(frame[GENES])
    assert define(frame)[0].scale == scale


def test_a_series_without_values_says_where_they_are(tmp_path, shared):
    warehouse = Warehouse(tmp_path / "w.duckdb", quiet=True)
    [loaded] = warehouse.load_geo(shared / "data/geo/GSE85426_series_matrix.txt.gz")
    with pytest.raises(WarehouseError, match="no values") as refusal:
        warehouse.define("GSE85426", label="diagnosis", case="*alz*", control="*control*")
    assert loaded.notes[0] in str(refusal.value)


def test_filters_compare_numbers_and_leave_out_patterns(define):
    frame = cohort_frame(1, per_class=60)
    score = np.resize([9, 10, 10.5, 100, np.nan, -2], len(frame))
    frame["mmse"], frame["age>65"] = score, np.where(frame.age > 65, "yes", "no")
    frame["note"] = np.resize(["", "Failed QC", "fine", "fine", "fine"], len(frame))
    years, frame["age"] = frame.age, frame.age.astype(str) + " years"
    for where, expected in (
        (["mmse>=10", "MMSE < 1e2"], (score >= 10) & (score < 100)),
        (["mmse>-2", "mmse<=10", "note!=failed*"], (score > -2) & (score <= 10) & (frame.note != "Failed QC")),
        (["age>=70", "site=north", "site=south", "site!=s*"], (years >= 70) & (frame.site == "north")),
        (["age>65=yes", "TNF>500"], (years > 65) & (frame.TNF > 500)),
    ):
        _, samples = define(frame, where=where)
        assert (samples.exclusion_code != "filtered_out").tolist() == list(expected)


def test_a_filter_that_cannot_be_decided_is_refused(define):
    frame = cohort_frame(1).assign(batch=["<2", *["3"] * 53])
    for where, message in (
        ("batch>1", "it is '<2' in 's000'"),
        ("age>old", "needs a number"),
        ("site!=nroth", "matches no sample"),
        ("agee>=3", "Did you mean 'age'"),
        ("age", "takes KEY=GLOB"),
    ):
        with pytest.raises(WarehouseError, match=message):
            define(frame, where=where)
    assert define(frame, where=["batch>1", "batch!=<2"])[0].n_cases == 23


def test_a_cohort_like_another_differs_only_in_what_is_given(built, tmp_path):
    def stored(cohort):
        tables = {"definitions": "cohort, checksum", "rules": "cohort", "overrides": "cohort"}
        query = "select * exclude ({1}) from ph_raw.cohort_{0} where cohort = ? order by all"
        return [rows(built, query.format(*each), cohort) for each in tables.items()]

    fix = tmp_path / "fix.csv"
    fix.write_text("sample_id,age,sex\nf001,70,NA\n")
    options = {"adjust": False, "covariates": "TNF", "max_missing": 0.35, "impute": "low", "overrides": fix}
    options |= {"dataset": "first", **LABELS, "stratum": "sex", "stratum_names": "w=f*"}
    built.define("north", **options, where=["age>=56", "site!=south"])
    built.define("same", like="north")
    assert stored("same") == stored("north")
    versions = rows(built, "from ph_raw.input_versions order by all")
    built.define("north", like="north")
    assert rows(built, "from ph_raw.input_versions order by all") == versions

    changes = {"adjust": True, "impute": "auto", "batch": "sex"}
    built.define("south", **options | changes, where=["age>=56", "site=south"])
    typed = ["same", "--like=same", "--adjust", "--impute=auto", "--batch=sex", "--where=Site=south"]
    CliRunner().invoke(app, ["--db", str(built.path), "define", *typed], catch_exceptions=False)
    assert stored("same") == stored("south")

    study = tmp_path / "like.toml"
    study.write_text('[[define]]\ncohort = "other"\nlike = "north"\nlabel = "sex"\ncase = "F"\ncontrol = "M"')
    assert built.run(study).done == ("define other",)
    assert {label for role, _, label, *_ in built.describe("other").groups.rows if role != "excluded"} == {"F", "M"}
    with pytest.raises(WarehouseError, match="Leave out --from"):
        built.define("x", like="north", dataset="second")
    with pytest.raises(WarehouseError, match="Did you mean 'north'"):
        built.define("x", like="nort")


def test_a_normalisation_is_checked_even_where_an_empty_age_column_is_set_aside(define):
    with pytest.raises(WarehouseError, match="Size factors are for read counts"):
        define(cohort_frame(0).assign(age="unknown"), normalise="size-factors")
