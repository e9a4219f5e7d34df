import pandas as pd
import pyarrow as pa
import pytest

from panelhouse.loaders.genes.annotation import feature_annotation, names_from_ids
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables import read_table


def genes(names):
    return sorted(
        {gene for row in names.to_pylist() for gene in shipped_resolver().match(row["name"], row["kind"]).genes}
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"ID": "348_at", "ORF": "348"},
        {"ID": "TC19.hg.1", "SPOT_ID": "NM_1 // RefSeq // Homo sapiens apolipoprotein E (APOE), transcript variant 2"},
        {"ID": "TC19.hg.1", "SPOT_ID.1": "ENST1 // ENSEMBL // apolipoprotein E [Source:HGNC Symbol;Acc:HGNC:613]"},
        {"ID": "16862904", "GB_ACC": "NM_000041"},
        {"ID": "cg14123992", "UCSC_RefGene_Name": "APOE;APOE"},
    ],
)
def test_a_platform_gives_its_genes_wherever_it_keeps_them(columns):
    assert genes(feature_annotation(pa.Table.from_pylist([columns]), "ID")[0]) == ["APOE"]


def test_a_number_under_orf_is_no_gene_unless_the_id_repeats_it():
    assert genes(feature_annotation(pa.table({"ID": ["1007_s_at"], "ORF": ["348"]}), "ID")[0]) == []


def test_illuminas_bacterial_spike_is_a_control_and_the_receptor_is_not():
    names, controls = feature_annotation(pa.table({"ID": ["ILMN_1", "ILMN_2"], "Symbol": ["thrB", "THRB"]}), "ID")
    assert (controls, names["feature_id"].to_pylist()) == ({"ILMN_1"}, ["ILMN_2"])


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["IgA", "T4", "Hb", "Na", "Tyr", "TMT", "CRP", "IL6"], ["CRP", "IL6"]),
        (["RANTES", "IL8", "VEGF", "ApoE", "Hb"], ["APOE", "CCL5", "CXCL8", "VEGFA"]),
        (["App", "Clu", "Trem2"], ["APP", "CLU", "TREM2"]),
    ],
)
def test_a_short_alias_among_assays_is_no_gene(ids, expected):
    assert genes(names_from_ids(ids)) == expected


@pytest.mark.parametrize(
    ("ids", "is_foreign"),
    [
        (["Ccl8", "Cxcl1", "Apoe", "Trp53"], True),
        ([f"ENSMUSG0000000000{n}" for n in range(4)], True),
        (["CCL8", "CXCL1", "APOE", "C9orf72"], False),
    ],
)
def test_another_species_is_named(ids, is_foreign):
    notes = read_table(pd.DataFrame({"gene": ids, "S1": 1.5, "S2": 2.5})).notes
    assert ("another species" in " ".join(notes)) == is_foreign
