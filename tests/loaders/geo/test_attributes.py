from dataclasses import replace

import pytest

from panelhouse.loaders.geo.attributes import sample_attributes
from tests.loaders.geo.reading import attribute, read_one
from tests.synthetic_geo import family_soft, series_matrix, synthetic_series


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Age:63", "Disease\u00a0 State : AD "], {"age": "63", "disease state": "AD"}),
        (["age (years): :", "time: 12:30"], {"age (years)": ":", "time": "12:30"}),
        (["drug: a", "drug: b", "Drug: c"], {"drug": "a", "drug_2": "b", "drug_3": "c"}),
        (["drug: a", "drug_2: b", "drug: c"], {"drug": "a", "drug_2": "b", "drug_3": "c"}),
        (
            ["Control", "age: 3", "male"],
            {"characteristics": "Control", "age": "3", "characteristics_2": "male"},
        ),
        (["diluted 1:10"], {"characteristics": "diluted 1:10"}),
        (["stage: late\u00a0AD"], {"stage": "late AD"}),
        (["apoe4:1", "batch 2:1"], {"apoe4": "1", "characteristics": "batch 2:1"}),
        (["see https://example.org"], {"characteristics": "see https://example.org"}),
        (["age: 63; Sex: F;"], {"age": "63", "sex": "F"}),
        (["age: 63 | sex: F", "arm: a|b"], {"age": "63", "sex": "F", "arm": "a|b"}),
        (["age: 63, sex: F"], {"age": "63", "sex": "F"}),
        (["genotype: Cre+;p53-/-", "terms: GO:1, CL:2"], {"genotype": "Cre+;p53-/-", "terms": "GO:1, CL:2"}),
        (["AD; age: 60; sex: F"], {"characteristics": "AD", "age": "60", "sex": "F"}),
        (["AD, age: 60, sex: F"], {"characteristics": "AD", "age": "60", "sex": "F"}),
        (["age=60"], {"characteristics": "age=60", "age": "60"}),
        (["AD; age = 60"], {"characteristics": "AD; age = 60", "age": "60"}),
        (["age>=60"], {"characteristics": "age>=60"}),
        (["age, years: 60", "virus: CoV, MOI = 1"], {"age, years": "60", "virus": "CoV, MOI = 1"}),
        (
            ["cured; age =50; died (0=no; 1=yes): 1"],
            {"characteristics": "cured", "age": "50", "died (0=no; 1=yes)": "1"},
        ),
        (["age:", "source: biopsy"], {"source_ch1": "biopsy"}),
    ],
)
def test_each_characteristic_gets_a_key_of_its_own(lines, expected):
    assert sample_attributes({"characteristics_ch1": lines}) == expected


def test_prose_with_a_late_colon_stays_whole(tmp_path):
    lines = [[f"Woman of {age} with dementia. Braak: 5"] for age in (70, 71, 72)]
    dataset = read_one(tmp_path, series_matrix(replace(synthetic_series(3), characteristics=lines)))
    assert list(attribute(dataset, "characteristics").values()) == [line for [line] in lines]


def test_the_second_channel_has_its_own_keys_only_if_there_are_two():
    sample = {
        "characteristics_ch1": ["age: 1"],
        "characteristics_ch2": ["sex: F"],
        "source_name_ch2": ["pool"],
    }
    assert sample_attributes(sample | {"channel_count": ["2"]}) == {
        "age": "1",
        "sex_ch2": "F",
        "source_ch2": "pool",
    }
    assert sample_attributes(sample | {"channel_count": ["1"]}) == {"age": "1", "sex": "F", "source": "pool"}


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize("writer", [series_matrix, family_soft])
def test_ragged_characteristics_are_read_by_key_and_stay_as_written(tmp_path, writer, encoding):
    odd = "Sjögren at 4°C, MOI = 1 !not_a_tag {{ x }}"
    lines = [["age: 61", f"state: {odd}"], ["state: control"], ["state: control", "bmi: 22", "age: 063"]]
    content = writer(replace(synthetic_series(3), characteristics=lines))
    dataset = read_one(tmp_path, content.decode().encode(encoding))
    assert attribute(dataset, "age") == {"GSM1": "61", "GSM3": "063"}
    assert attribute(dataset, "state") == {"GSM1": odd, "GSM2": "control", "GSM3": "control"}


def test_a_code_in_a_characteristic_is_unknown(tmp_path):
    lines = [["bmi: -999", "change: -9"], ["bmi: 24", "change: -7"], ["bmi: 31", "change: 2"]]
    dataset = read_one(tmp_path, series_matrix(replace(synthetic_series(3), characteristics=lines)))
    assert list(attribute(dataset, "bmi").values()) == ["24", "31"]
    assert list(attribute(dataset, "change").values()) == ["-9", "-7", "2"]
    assert "Samples whose 'bmi' is -999, and so unknown: 1." in dataset.notes
