"""Synthetic tables in the layouts of assay software, R and pandas."""

import numpy as np
import pandas as pd
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables import read_table
from tests.loaders.tables.synthetic_table import (
    GENES,
    SAMPLES,
    assert_has_values,
    assert_is_cohort,
    attribute,
    cohort,
    matrix,
)

ENTREZ = [348, 351, 5663, 54209, 1191, 274, 1378, 6653, 10347, 945, 4137, 2896]


def genes(dataset):
    names = dataset.feature_names.to_pylist()
    return [gene for row in names for gene in shipped_resolver().match(row["name"], row["kind"]).genes]


def row(name, cell):
    return name + f",{cell}" * len(GENES) + "\n"


def test_olinks_rows_around_the_samples_are_no_samples(write):
    head = "NPX data\n" + row("Panel", "Neurology") + ",".join(["Assay", *GENES]) + "\n" + row("Uniprot ID", "P02649")
    foot = row("LOD", 0.5) + row("Missing Data freq.", "0%") + row("Normalization", "Intensity")
    assert_has_values(read_table(write(head + matrix().T.to_csv(header=False) + "\n" + foot)))


def test_summary_rows_are_left_out_but_the_gene_max_is_not(write):
    summaries = "".join(row(f"{name},,,", 2.5) for name in ("Mean (AD)", "SD", "Min", "Max", "N", "CV%"))
    assert_is_cohort(read_table(write(cohort().to_csv(index=False) + summaries)))
    assert read_table(write(matrix().to_csv().replace("GRN", "Max"))).feature_ids[-1] == "Max"


def test_maxquant_gives_each_specimen_once_and_its_zeros_as_gaps(write):
    counts = pd.DataFrame({"Protein IDs": GENES, "Peptides P00": 3, "Score": 20.5, "Intensity": 9e6}, index=GENES)
    table = pd.concat(
        [counts, (2 * matrix()).add_prefix("Intensity "), matrix().fillna(0).add_prefix("LFQ intensity ")], axis=1
    )
    dataset = read_table(write(table.to_csv(sep="\t", index=False)), samples=cohort()[["sample_id", "group"]])
    np.testing.assert_array_equal(dataset.values, matrix())
    assert attribute(dataset, "group")["P01"] == "control"
    assert attribute(dataset, "title")["P01"] == "LFQ intensity P01"


@pytest.mark.parametrize("names", [["N.Sequences", "PG.Qvalue"], ["lfcSE", "stat"], ["logFC", "t", "B"], ["SD"]])
def test_statistics_beside_the_samples_are_no_samples(names):
    assert_has_values(read_table(matrix().assign(**dict.fromkeys(names, 1.5))))


@pytest.mark.parametrize("name", ["ADAS13", "eGFR", "pH", "ICV", "NormScale_20", "SUVR"])
def test_other_numbers_beside_genes_do_not_slip_in(name):
    frame = cohort().assign(**{name: np.arange(8) + 0.5})
    if name == "SUVR":
        with pytest.raises(LoadError, match="--attributes 'SUVR'"):
            read_table(frame)
    else:
        assert read_table(frame).feature_ids == GENES


@pytest.mark.parametrize("word", ["failed", "Undetermined", "NF"])
def test_a_sample_or_marker_that_mostly_failed_is_refused_and_not_dropped(word):
    table = matrix().astype(object)
    table.iloc[:8, 4] = word
    with pytest.raises(LoadError, match=f"'{word}' is text among the numbers of 'APOE', in sample 'P04'"):
        read_table(table)
    with pytest.raises(LoadError, match=f"'{word}' is text among the numbers of 'APP'"):
        read_table(cohort().assign(APP=[word] * 6 + [1.5, 2.5]))


@pytest.mark.parametrize("table", [cohort(), matrix().reset_index()], ids=["rows", "columns"])
def test_row_numbers_before_the_ids_are_left_out(write, table):
    filtered = table.set_axis(range(3, 3 + 2 * len(table), 2))
    for content in (
        filtered.to_csv(),
        filtered.to_csv(sep="\t", index_label=False),
        table.reset_index(names="Unnamed: 0").to_csv(),
        table.reset_index(names="X").to_csv(),
    ):
        assert_has_values(read_table(write(content)))


@pytest.mark.parametrize("kind", [int, float])
def test_entrez_ids_may_follow_the_values_and_end_in_point_zero(write, kind):
    dataset = read_table(write(matrix().assign(GeneID=np.array(ENTREZ, kind)).to_csv(index=False)))
    assert (dataset.sample_ids, genes(dataset)) == (SAMPLES, GENES)


def test_values_never_become_feature_ids(write):
    dataset = read_table(write(matrix().to_csv(index=False)), orientation="columns")
    assert (dataset.sample_ids, dataset.feature_ids[:2]) == (SAMPLES, ["feature_01", "feature_02"])
    np.testing.assert_array_equal(dataset.values, matrix())
    with pytest.raises(LoadError, match="first column, 'first', holds values"):
        read_table(write(matrix().to_csv(index=False).replace("P00", "first")), orientation="columns")


def test_a_unit_in_a_markers_name_does_not_hide_its_gene():
    assert genes(read_table(cohort().rename(columns={gene: f"{gene} (pg/mL)" for gene in GENES}))) == GENES


def test_a_feature_sheet_corrects_an_assay_name_that_resolves_by_itself(write):
    assert "APP" not in genes(dataset := read_table(cohort(), features=write("assay,gene\nAPP,APLP1\n")))
    assert "APLP1" in genes(dataset)


def test_a_coded_label_with_a_gap_keeps_its_codes_whole(write):
    dataset = read_table(write(cohort().assign(group=[1, 0] * 3 + [1, None]).to_csv(index=False)))
    assert set(attribute(dataset, "group").values()) == {"0", "1"}


def test_a_sample_sheet_is_never_joined_by_its_row_numbers(write):
    values = matrix().set_axis(range(1, 9), axis=1)
    sheet = pd.DataFrame({"sample": [8, 7, 6, 5, 4, 3, 1, 12], "group": list("hgfedcal")}, index=range(1, 9))
    dataset = read_table(values, samples=write(sheet.to_csv()))
    assert attribute(dataset, "group") == dict(zip("1345678", "acdefgh", strict=True))
    tubes = sheet.rename(columns={"sample": "tube"})
    assert attribute(read_table(values, samples=write(tubes.to_csv())), "group") == attribute(dataset, "group")
    with pytest.raises(LoadError, match="Name the right column sample_id"):
        read_table(values, samples=write(tubes.to_csv(index_label="rack")))
    with pytest.raises(LoadError, match="row numbers are no ids"):
        read_table(values, samples=write(sheet.assign(sample=SAMPLES).to_csv()))


def test_a_sample_sheet_without_a_header_is_refused(write):
    with pytest.raises(LoadError, match="starts with the sample 'P00'"):
        read_table(matrix(), samples=write(cohort().iloc[:, :2].to_csv(index=False, header=False)))
