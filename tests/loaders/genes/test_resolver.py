import pyarrow as pa
import pyarrow.csv
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.annotation import feature_annotation, is_control_id
from panelhouse.loaders.genes.hgnc import HGNC, shipped_hgnc
from panelhouse.loaders.genes.resolver import resolve
from panelhouse.loaders.knowledge.hgnc_downloads import read_hgnc


def resolved(name, kind="any", hgnc=None):
    rows = resolve(pa.table({"name": [name] * 2, "kind": [kind] * 2}), hgnc).to_pydict()
    return rows["gene_symbol"], rows["method"][0]


@pytest.mark.parametrize(
    ("name", "genes", "method"),
    [
        (" apoe ", ["APOE"], "symbol"),
        ("P2RY12", ["P2RY12"], "symbol"),
        ("CENTA2", ["ADAP2"], "previous"),
        ("SEPT2", ["SEPTIN2"], "previous"),
        ("RANTES", ["CCL5"], "alias"),
        ("60", ["ACTB"], "entrez"),
        ("ENSG00000130203.10", ["APOE"], "ensembl"),
        ("HGNC:613", ["APOE"], "hgnc"),
        ("sp|P02649-2|APOE_HUMAN", ["APOE"], "uniprot"),
        ("Leptin", ["LEP"], "name"),
        ("IL-1a", ["IL1A"], "alias"),
        ("TNF-\u03b1", ["TNF"], "spelling"),
        ("IFN_gamma", ["IFNG"], "spelling"),
        ("G-CSF", ["CSF3"], "previous"),
        ("PDGF-BB", ["PDGFB"], "spelling"),
        ("sICAM-1", ["ICAM1"], "spelling"),
        ("CCL18/PARC", ["CCL18"], "spelling"),
        ("A0A024R0T9;P02655;P02649", ["APOC2", "APOE"], "group"),
        ("DDR1 /// MIR4640", ["DDR1", "MIR4640"], "group"),
        ("NM_000041 // APOE // apolipoprotein E // 19q13 // 348", ["APOE"], "group"),
        ("PARC", [None], "ambiguous"),
        ("NT-3", [None], "ambiguous"),
        ("2-Sep", [None], "date"),
        ("Mar-01", [None], "date"),
        ("2021-03-01", [None], "date"),
        ("1,5-anhydroglucitol", [None], "unresolved"),
        ("IL6/IL10", [None], "unresolved"),
        ("B01R02C11", [None], "unresolved"),
        ("", [None], "unresolved"),
    ],
)
def test_a_name_resolves_or_says_why_not(name, genes, method):
    assert resolved(name) == (genes, method)


def test_an_ambiguous_alias_lists_its_candidates():
    (row,) = resolve(pa.table({"name": ["ANG-2"], "kind": ["any"]})).to_pylist()
    assert row["candidates"] == "ANGPT2, VPS51"


def test_the_kind_limits_how_a_name_is_read():
    assert resolved("348", "symbol") == resolved("APOE", "entrez") == ([None], "unresolved")
    assert resolved("AR") == (["AR"], "symbol")
    assert resolved("AR", "assay") == ([None], "ambiguous")


def test_every_current_symbol_is_itself():
    symbols = shipped_hgnc()["symbol"]
    names = pa.table({"name": symbols, "kind": ["any"] * len(symbols)})
    assert resolve(names)["gene_symbol"].equals(symbols)


@pytest.mark.parametrize(
    "content",
    [
        'hgnc_id\tsymbol\tstatus\tprev_symbol\trefseq_accession\nHGNC:1\tNEW1\tApproved\t"OLD1|OLD2"\tNM_000001\n',
        "HGNC ID\tApproved symbol\tStatus\tPrevious symbols\tRefSeq IDs\n"
        "HGNC:1\tNEW1\tApproved\tOLD1, OLD2\tNM_000001\n"
        "HGNC:2\tGONE\tEntry Withdrawn\t\t\n",
    ],
)
def test_a_loaded_table_takes_the_place_of_the_shipped_one(write, content):
    hgnc = read_hgnc(write(content))
    assert (hgnc.schema, hgnc.num_rows) == (HGNC, 1)
    assert resolved("OLD2", hgnc=hgnc) == (["NEW1"], "previous")
    assert resolved("NM_000001.3", "refseq", hgnc) == (["NEW1"], "refseq")
    assert resolved("APOE", hgnc=hgnc) == ([None], "unresolved")


def test_another_table_is_not_taken_for_hgncs(write):
    with pytest.raises(LoadError, match="HGNC ID"):
        read_hgnc(write("symbol\tscore\nAPOE\t1\n"))


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ({"Gene Symbol": "OLD", "ENTREZ_GENE_ID": "348 /// 351"}, ["348", "351"]),
        ({"Gene Symbol": "APOE", "ENTREZ_GENE_ID": "999999999"}, ["APOE"]),
        ({"Gene Symbol": "2-Sep", "Gene ID": "4735"}, ["4735"]),
        ({"Symbol": "---", "GB_ACC": "NM_000041"}, ["NM_000041"]),
        ({"gene_assignment": "NM_1 // APOE // x // 19 // 348 /// NM_2 // APOE // x // 19 // 348"}, ["APOE"]),
        ({"Description": "embryonal Fyn-associated substrate (EFS), transcript variant 2"}, ["EFS"]),
        ({"Description": "Integral membrane protein 2C"}, ["Integral membrane protein 2C"]),
        ({"Description": "cDNA clone", "Symbol": None}, []),
    ],
)
def test_a_feature_takes_its_most_reliable_names(columns, names):
    table = pa.table({key: pa.array([cell], pa.string()) for key, cell in {"ID": "1", **columns}.items()})
    assert feature_annotation(table, "ID")[0]["name"].to_pylist() == names


@pytest.mark.parametrize(
    ("header", "control", "other"),
    [
        ("is_control", "True", "False"),
        ("CONTROL_TYPE", "neg", "FALSE"),
        ("ControlType", "-1", "0"),
        ("category", "normgene->intron", "main"),
        ("Sequence Type", "Control sequence", "Exemplar sequence"),
        ("Source", "ILMN_Controls", "RefSeq"),
        ("Description", "Internal Control", "cell division control protein"),
    ],
)
def test_controls_are_found_by_their_flags(header, control, other):
    table = pa.table({"ID": ["1", "2", "AFFX-BioB-5_at"], header: [control, other, other]})
    assert feature_annotation(table, "ID")[1] == {"1", "AFFX-BioB-5_at"}


def test_genes_that_start_like_controls_are_none():
    assert is_control_id("ERCC-00002")
    assert not any(map(is_control_id, ["ERCC1", "ERCC-1", "AFF1", "NEGR1", "POSTN", "REV1"]))


def test_the_symbols_that_gpl570_lost_to_a_spreadsheet_are_reported(shared):
    names, _ = feature_annotation(pyarrow.csv.read_csv(shared / "data/gse5281/GPL570_probe_to_symbol.csv"), "ID")
    dates = {row["name"] for row in resolve(names).to_pylist() if row["method"] == "date"}
    assert sum(name in dates for name in names["name"].to_pylist()) == 68
