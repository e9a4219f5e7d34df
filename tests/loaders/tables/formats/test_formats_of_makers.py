import csv
import io
import random
import zipfile

import numpy as np
import pandas as pd
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables import read_table
from panelhouse.loaders.tables.formats import FORMATS, add_format
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from tests.loaders.tables.formats import synthetic_exports as made
from tests.loaders.tables.formats.synthetic_exports import EXPORTS, GENES, PROTEINS, SAMPLES, VALUES, columns, table
from tests.loaders.tables.synthetic_table import attribute


def genes(dataset):
    names = dataset.feature_names.to_pylist()
    return [gene for row in names for gene in shipped_resolver().match(row["name"], row["kind"]).genes]


def of_features(dataset, key):
    return [row["value"] for row in dataset.feature_attributes.to_pylist() if row["key"] == key]


def resaved(text):
    """As a German spreadsheet saves it: with semicolons, padded rows and Windows line ends."""
    separator = max("\t,;", key=text.count)
    rows = [line.split(separator) for line in text.splitlines()]
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows(row + [""] * (max(map(len, rows)) - len(row)) for row in rows)
    return saved.getvalue().replace(".0;", ",0;").encode("utf-8-sig")


@pytest.mark.parametrize("save", [str, resaved])
@pytest.mark.parametrize("kind", EXPORTS)
def test_an_export_is_recognised_and_gives_its_values(write, kind, save):
    name, quantity, text = EXPORTS[kind]
    dataset = read_table(write(save(text)))
    assert (dataset.format, dataset.quantity, dataset.sample_ids) == (name, quantity, SAMPLES)
    np.testing.assert_array_equal(dataset.values, VALUES)
    assert genes(dataset) == ([] if name in made.WITHOUT_GENES else GENES)


def test_every_format_has_an_example():
    assert {name for name, *_ in EXPORTS.values()} | {"htseq", "star", "salmon", "table"} == set(FORMATS)


@pytest.mark.parametrize("kind", EXPORTS)
def test_a_damaged_export_loads_or_is_refused_by_name(write, kind):
    name, _, text = EXPORTS[kind]
    chance = random.Random(0)
    for _ in range(8):
        start = chance.randrange(len(text))
        rest = text[start + chance.choice([0, 3, 40, len(text)]) :]
        path = write(text[:start] + chance.choice(["", "\t", "\n", "x"]) + rest)
        try:
            dataset = read_table(path, format=chance.choice([name, None]))
        except LoadError as error:
            message = str(error)
        else:
            message = str(path)
            assert dataset.values.shape == (len(set(dataset.feature_ids)), len(set(dataset.sample_ids)))
        assert str(path) in message


@pytest.mark.parametrize(("kind", "flag"), [("olink long", "warn"), ("olink wide", "warning"), ("adat", "flag")])
def test_plates_and_flags_have_the_same_keys_whoever_made_the_assay(write, kind, flag):
    dataset = read_table(write(EXPORTS[kind][2]))
    assert list(attribute(dataset, "plate").values()) == ["P0", "P1", "P0", "P1"]
    assert list(attribute(dataset, "qc").values()) == ["pass", flag, "pass", "pass"]
    assert set(attribute(dataset, "sample type").values()) == {"sample"}
    assert of_features(dataset, "lod") == ([] if kind == "adat" else ["1.5", "2.5", "3.5", "4.5", "5.5"])


def test_olink_comes_as_parquet_or_in_a_zip_with_its_checksum(tmp_path):
    made.olink_long().to_parquet(tmp_path / "npx.parquet")
    with zipfile.ZipFile(tmp_path / "npx.zip", "w") as archive:
        for name, text in {"README.txt": "", "npx.csv": EXPORTS["olink long"][2], "checksum_sha256.txt": "0"}.items():
            archive.writestr(name, text)
    for name in ("npx.parquet", "npx.zip"):
        dataset = read_table(tmp_path / name)
        np.testing.assert_array_equal(dataset.values, VALUES)
        assert attribute(dataset, "site")["AD_1"] == "Lund"


def test_a_sample_on_two_plates_is_two_runs_with_one_row_of_the_sheet():
    once = made.olink_long().replace({"HC_2": "CONTROL_SAMPLE_1", "GFAP": "Incubation control 1"})
    again = once[once.SampleID == "AD_1"].assign(PlateID="P9", NPX=lambda rows: rows.NPX + 1)
    dataset = read_table(pd.concat([once, again[::-1]]), samples=pd.DataFrame({"id": SAMPLES, "dx": list("aabb")}))
    np.testing.assert_array_equal(dataset.values[:, dataset.sample_ids.index("AD_1#2")], VALUES[:, 0] + 1)
    assert [attribute(dataset, key)["AD_1#2"] for key in ("dx", "specimen", "plate")] == ["a", "AD_1", "P9"]
    assert attribute(dataset, "sample type")["CONTROL_SAMPLE_1"] == "control"
    assert dataset.controls == {made.OLINK_IDS[4]}


@pytest.mark.parametrize(
    ("described", "pattern"),
    [
        ({"Protein IDs": PROTEINS, "Reverse": ["+", "", "", "", ""]}, "LFQ intensity {}"),
        ({"Protein": ["contam_sp|P02649", *"bcde"], "Protein ID": PROTEINS}, "{} MaxLFQ Intensity"),
        ({"Accession": PROTEINS, "Contaminant": [True, False, False, False, False]}, "Abundance: {}"),
        ({"Protein.Group": ["cRAP-P02649", *PROTEINS[1:]], "Protein.Names": "X"}, "{}.raw"),
    ],
)
def test_contaminants_are_controls_and_zeros_are_gaps(write, described, pattern):
    dataset = read_table(write(table(described, columns(pattern, np.where(VALUES < 9000, 0, VALUES)))))
    np.testing.assert_array_equal(dataset.values, np.where(VALUES < 9000, np.nan, VALUES))
    assert dataset.controls == {dataset.feature_ids[0]}


def test_another_quantity_can_be_chosen_and_then_keeps_its_zeros(write):
    dataset = read_table(write(EXPORTS["fragpipe"][2]), columns=["*_? Spectral Count"], markers=["P0*"])
    assert (dataset.sample_ids, dataset.quantity) == (SAMPLES, "counts")
    np.testing.assert_array_equal(dataset.values, VALUES[:2] % 9)


def test_an_assay_of_an_export_can_be_made_an_attribute(write):
    dataset = read_table(write(EXPORTS["adat"][2]), attributes=[made.SEQ_IDS[0]])
    assert dataset.feature_ids == made.SEQ_IDS[1:]
    assert list(map(float, attribute(dataset, made.SEQ_IDS[0]).values())) == VALUES[0].tolist()


def test_a_sheet_may_name_samples_by_their_whole_headers(write):
    sheet = pd.DataFrame({"column": list(columns("LFQ intensity {}")), "dx": list("aabb")})
    assert attribute(read_table(write(EXPORTS["maxquant"][2]), samples=sheet), "dx")["HC_1"] == "b"


def test_diann_groups_past_the_q_value_are_gaps(write):
    text = made.report("Run", "Protein__Group", "PG__MaxLFQ", PG__Q__Value=lambda f, s: 0.2 if f == s == 1 else 0.001)
    assert np.argwhere(np.isnan(read_table(write(text)).values)).tolist() == [[1, 1]]


def test_proteome_discoverers_files_channels_and_factors(write):
    headers = [f"Abundance: F1: {126 + n}, Sample, {name[:2]}" for n, name in enumerate(SAMPLES)]
    dataset = read_table(write(table({"Accession": PROTEINS}, dict(zip(headers, VALUES.T, strict=True)))))
    assert attribute(dataset, "factor 1") == {"F1 126": "AD", "F1 127": "AD", "F1 128": "HC", "F1 129": "HC"}


@pytest.mark.parametrize("kind", ["perseus", "gct 1.3", "mwtab"])
def test_a_formats_own_groups_become_attributes(write, kind):
    assert list(attribute(read_table(write(EXPORTS[kind][2])), "group").values()) == ["AD", "AD", "HC", "HC"]


@pytest.mark.parametrize("kind", ["gct 1.2", "mwtab", "adat", "maxquant"])
def test_an_export_that_is_cut_off_is_refused(write, kind):
    with pytest.raises(LoadError, match="cut off"):
        read_table(write(EXPORTS[kind][2][:-40]))


@pytest.mark.parametrize(
    ("name", "path", "text"),
    [
        ("htseq", "{}.counts.txt", made.htseq),
        ("star", "{}_ReadsPerGene.out.tab", made.star),
        ("salmon", "{}/quant.sf", made.salmon),
    ],
)
def test_files_of_one_sample_load_alone_or_as_a_folder(tmp_path, name, path, text):
    for at, sample in enumerate(SAMPLES):
        (tmp_path / sample).mkdir()
        (tmp_path / path.format(sample)).write_text(text(at))
    (tmp_path / "log.txt").write_text("Finished.\n")
    folder, alone = read_table(tmp_path), read_table(tmp_path / path.format("HC_1"))
    assert (folder.format, folder.quantity, folder.sample_ids, alone.sample_ids) == (name, "counts", SAMPLES, ["HC_1"])
    np.testing.assert_array_equal(folder.values[[folder.feature_ids.index(gene) for gene in GENES]], VALUES)
    np.testing.assert_array_equal(folder.library_sizes(), VALUES.sum(axis=0))
    (tmp_path / path.format("HC_1")).write_text(text(2).replace("APP", "BIN1"))
    with pytest.raises(LoadError, match="do not list the same features"):
        read_table(tmp_path)


def test_star_takes_both_strands_of_an_unstranded_library(write):
    path = write(made.star(0, first_share=1))
    np.testing.assert_array_equal(read_table(path).values[2:, 0], 2 * VALUES[:, 0])
    np.testing.assert_array_equal(read_table(path, columns=["stranded_second"]).values[2:, 0], VALUES[:, 0])


def test_a_clade_that_one_profile_lacks_is_zero_there(write, tmp_path):
    head = "#mpa_v30\n#SampleID\tMetaphlan_Analysis\n#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n"
    write(head + "k__A\t2\t100.0\t\n", "S1_profile.txt")
    write(head + "k__B\t3\t60.5\t\nk__A\t2\t39.5\t\n", "S2_profile.txt")
    dataset = read_table(tmp_path)
    assert (dataset.sample_ids, dataset.values.tolist()) == (["S1", "S2"], [[100, 39.5], [0, 60.5]])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('ATF\t1.0\n31\t57\n"Type=GenePix Results 3"\n', "GPR"),
        ("<Header>\r\nFileVersion,1.7\r\n", "RCC"),
        ("[CEL]\nVersion=3\n", "CEL"),
        (b"\x40\0\0\0\x04\0\0\0rest", "CEL"),
        (b"IDAT\x03\0\0\0", "IDAT"),
    ],
)
def test_an_instruments_own_file_is_named_with_the_way_to_a_table(write, content, name):
    with pytest.raises(LoadError, match=rf"\({name}\).*CSV"):
        read_table(write(content))


def test_a_format_can_be_named_declined_or_added(write):
    path = write(EXPORTS["tmt-integrator"][2])
    assert read_table(path, format="table", columns=["??_?"]).format == "table"
    with pytest.raises(LoadError, match="no header row with 'clade_name'"):
        read_table(path, format="metaphlan")
    with pytest.raises(LoadError, match=r"Choose from .*olink"):
        read_table(path, format="olinks")

    @add_format
    class Toy(ByColumns):
        name, title, ids, value_headers = "toy", "Toy", ("spot",), (r"(?P<quantity>Glow) of (?P<sample>.+)",)
        quantities = dict.fromkeys(["Glow"])

        def recognises(self, file):
            return self.has_quantities(file.headers(self.ids))

    try:
        assert read_table(write(table({"spot": GENES}, columns("Glow of {}")))).sample_ids == SAMPLES
    finally:
        del FORMATS["toy"]


def test_logarithms_under_a_formats_headers_are_not_called_intensities(write):
    assert (
        read_table(write(table({"Protein IDs": PROTEINS}, columns("Intensity {}", np.log2(VALUES))))).quantity is None
    )


def test_the_rest_of_a_cell_that_excel_cut_is_no_protein(write):
    header, first, *rest = EXPORTS["maxquant"][2].splitlines()
    assert read_table(write("\n".join([header, first, "978;165979;165980\t12", *rest]))).feature_ids == PROTEINS


def test_counts_below_a_title_and_with_points_for_thousands_are_whole(write):
    dataset = read_table(write("Counts of June\nAPOE\t12.345\nAPP\t1.200\n__no_feature\t7\n"))
    assert dataset.values[:, 0].tolist() == [12345, 1200, 7]


def test_a_silac_experiments_sum_is_no_sample(write):
    labelled = [columns("Intensity {}", 3 * VALUES), columns("Intensity L {}"), columns("Intensity H {}", 2 * VALUES)]
    dataset = read_table(write(table({"Protein IDs": PROTEINS, "Intensity L": 9.5}, *labelled)))
    np.testing.assert_array_equal(dataset.values, np.hstack([VALUES, 2 * VALUES]))


@pytest.mark.parametrize("counter", ["N_unmapped", "__no_feature"])
def test_joined_counts_with_points_for_thousands_are_whole(write, counter):
    text = f"gene\tS1\tS2\nAPOE\t3.000\t4.100\nCLU\t12\t30\n{counter}\t50.000\t61.000\n"
    assert read_table(write(text)).values.tolist() == [[3000, 4100], [12, 30], [50_000, 61_000]]


def test_a_fault_in_the_first_count_does_not_make_a_header_of_it(write):
    dataset = read_table(write("APOE\tNA\nCLU\t12\n__no_feature\t5\n", "S1.txt"))
    assert (dataset.sample_ids, dataset.feature_ids[:2]) == (["S1"], ["APOE", "CLU"])
    with pytest.raises(LoadError, match="'about 4' is text"):
        read_table(write("APOE\tabout 4\nCLU\t12\n__no_feature\t5\n"))


@pytest.mark.parametrize("title", ["", "Sample1\n"])
@pytest.mark.parametrize("ids", [["A1BG", "A2M", "APP"], ["ENSMUSG01", "ENSMUSG02", "ENSMUSG03"]])
def test_htseq_keeps_a_first_gene_whose_count_is_empty(write, title, ids):
    read = read_table(write(f"{title}{ids[0]}\t\n{ids[1]}\t5\n{ids[2]}\t7\n__no_feature\t9\n"))
    assert read.feature_ids == [*ids, "__no_feature"]
    np.testing.assert_array_equal(read.values[:, 0], [np.nan, 5, 7, 9])


def test_star_keeps_a_first_row_whose_counts_are_empty(write):
    read = read_table(write("N_unmapped\t4\t\t\nN_noFeature\t3\t2\t1\nA2M\t10\t5\t5\nAPP\t8\t4\t4\n"))
    assert read.feature_ids == ["N_unmapped", "N_noFeature", "A2M", "APP"]
    assert read.values[:, 0].tolist() == [4, 3, 10, 8]
