import gzip
import hashlib

import pandas as pd
import pytest

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.knowledge.lists import read_gene_list
from panelhouse.loaders.knowledge.networks import read_network
from tests.loopback_geo import LoopbackGeo

TARGETS = "symbol\tglobalScore\ttrait\nAPOE\t0.9\tAD\nAPP\t0.3\tMCI\nCLU\t0.1\tAD\nTNF\tNo data\tRA\n"
LINKS = "protein1 protein2 combined_score\n" + "".join(
    f"9606.ENSP{a} 9606.ENSP{b} {score}\n" for a, b, score in [(1, 2, 700), (2, 1, 700), (1, 3, 699), (1, 4, 900)]
)
INFO = '#string_protein_id\tpreferred_name\tannotation\n9606.ENSP1\tAPP\t"a\n9606.ENSP2\tAPOE\tb\n9606.ENSP3\tCLU\tc\n'
ALIASES = "#string_protein_id\talias\tsource\n"
ALIASES += "9606.ENSP1\t351\tKEGG\n9606.ENSP1\tAPP\tEnsembl_HGNC\n9606.ENSP2\tAPOE\tEnsembl_HGNC\n"


def edges(source, **options):
    return {tuple(row.values()) for row in read_network(source, **options).edges.to_pylist()}


@pytest.mark.parametrize(
    "content",
    [
        "APOE\nAPP\nTRAIL R4\n",
        "\ufeffGene\r\nAPOE\r\n\r\n APP \r\nAPOE\r\nTRAIL R4",
        "Genes of interest, 2024\n\n# a remark\nAPOE\nAPP # known\nTRAIL R4\n",
        "APOE, APP, TRAIL R4",
        "APOE APP\nTRAIL R4\n",
        '"","x"\n"1","APOE"\n"2","APP"\n"3","TRAIL R4"\n',
        "APOE;0,5\nAPP;0,25\nTRAIL R4;1\n",
        "Table S1\nrank,hit,p\n1,APOE,0.1\n2,APP,0.2\n3,TRAIL R4,0.3\n",
        "Export\n\nEntrez ID;Gene Symbol\n348;APOE\n;\n351;APP\n;TRAIL R4\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_typed(write, content):
    assert read_gene_list(write(content)).names == ["APOE", "APP", "TRAIL R4"]


def test_a_symbol_that_became_a_date_gives_way_to_its_id_or_stays_to_be_reported(write):
    assert read_gene_list(write("symbol,entrez\n2-Sep,4735\n1-Mar,\n")).names == ["4735", "1-Mar"]


def test_rows_are_kept_by_glob_and_by_minimum(write):
    path = write(TARGETS)
    assert read_gene_list(path, minimum=[("globalscore", 0.3)]).names == ["APOE", "APP"]
    assert read_gene_list(path, where=[("trait", "ad"), ("trait", "R*")]).names == ["APOE", "CLU", "TNF"]
    assert read_gene_list(path, where=[("trait", "AD")], minimum=[("globalScore", 0.3)]).names == ["APOE"]
    assert read_gene_list(path, column="trait").names == ["AD", "MCI", "RA"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": [("trait", "PD")]}, "Its values: 'AD', 'MCI', 'RA'"),
        ({"where": [("traits", "AD")]}, "no column 'traits'. It has 'trait'"),
        ({"minimum": [("globalScore", 5)]}, "highest is 0.9"),
        ({"minimum": [("trait", 5)]}, "no numbers"),
    ],
)
def test_a_filter_that_keeps_nothing_says_what_there_is(write, options, message):
    with pytest.raises(LoadError, match=message):
        read_gene_list(write(TARGETS), **options)


def test_the_gwas_catalog_gives_reported_and_mapped_genes(write):
    path = write(
        "REPORTED GENE(S)\tMAPPED_GENE\tSNP_GENE_IDS\nIntergenic\tBIN1 - CYP27C1\t1\nCLU, NR\tHLA-A x CR1\t2\n"
    )
    assert read_gene_list(path).names == ["BIN1", "CYP27C1", "CLU", "HLA-A", "CR1"]


def test_gene_sets_are_chosen_by_name(write):
    path = write("AMYLOID\tplaques, tangles\tAPP\tPSEN1\nLIPIDS\t\tAPOE\tAPP\tCLU,1.0\n", "sets.gmt")
    assert read_gene_list(path).names == ["APP", "PSEN1", "APOE", "CLU"]
    assert read_gene_list(path, where=[("set", "lip*")]).names == ["APOE", "APP", "CLU"]


@pytest.mark.parametrize(
    "content",
    [
        "APP APOE\nAPOE APP\nCLU CLU\nAPP CLU\n",
        "node1,node2\nAPP,APOE\nCLU,APP\nCLU,-\n",
        "Bait;Prey\nAPP;APOE\nCLU;APP\n",
        "APP\tpp\tAPOE\nAPP\tpp\tCLU\n",
    ],
)
def test_an_edge_list_gives_each_pair_once(write, content):
    assert edges(write(content)) == {("APOE", "APP", None), ("APP", "CLU", None)}


@pytest.mark.parametrize("least", [0.7, 700])
@pytest.mark.parametrize("names", [("9606.protein.info.v12.0.txt", INFO), ("9606.protein.aliases.v12.0.txt", ALIASES)])
def test_strings_links_are_named_from_the_file_beside_them(write, least, names):
    path = write(gzip.compress(LINKS.encode()), "9606.protein.links.v12.0.txt.gz")
    with pytest.raises(LoadError, match=r"Download 9606\.protein\.info"):
        read_network(path)
    write(names[1], names[0])
    assert edges(path, min_score=least) == {("APOE", "APP", 0.7)}


def test_strings_web_export_has_symbols_and_fractions(write):
    path = write("#node1\tnode2\thomology\tcombined_score\nAPP\tAPOE\t0\t0.999\nAPP\tCLU\t0\t0.4\n")
    assert edges(path, min_score=700) == {("APOE", "APP", 0.999)}


@pytest.mark.parametrize("organism", ["Organism ID Interactor", "Organism Interactor"])
def test_biogrid_gives_its_human_interactions(write, organism):
    header = "#BioGRID Interaction ID\tOfficial Symbol Interactor A\tOfficial Symbol Interactor B"
    header += f"\t{organism} A\t{organism} B\n"
    assert edges(write(header + "1\tAPP\tAPOE\t9606\t9606\n2\tAPP\tClu\t9606\t10090\n")) == {("APOE", "APP", None)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("APP\nCLU\n", "one column"),
        ("APP,CLU\n", "no scores"),
        ("APP,CLU,0.9\n", "highest is 0.9"),
        ("APP,CLU,0.9\nAPP,CR1,high\n", "row 2, column 3: the score 'high'"),
        (LINKS[:-15], "cut off"),
    ],
)
def test_a_network_that_cannot_be_filtered_is_refused(write, content, message):
    with pytest.raises(LoadError, match=message):
        read_network(write(content), min_score=700)


@pytest.mark.parametrize(
    "content", ["['APOE', 'APP', 'CLU']", 'c("APOE", "APP", "CLU")', "- APOE\n* APP\n\u2022 CLU\n"]
)
def test_a_pasted_list_loses_its_quotes_brackets_and_bullets(write, content):
    assert read_gene_list(write(content)).names == ["APOE", "APP", "CLU"]


def test_row_numbers_are_no_scores(write):
    assert edges(write(",a,b\n0,APOE,APP\n1,APP,CLU\n")) == {("APOE", "APP", None), ("APP", "CLU", None)}


def test_lists_and_networks_come_from_addresses_with_their_checksums(tmp_path, monkeypatch):
    files = {"/targets.tsv": TARGETS, "/protein.links.txt": LINKS, "/protein.info.txt": INFO}
    with LoopbackGeo({path: text.encode() for path, text in files.items()}) as server:
        server.install(monkeypatch, tmp_path)
        base = server.url
        source = read_gene_list(f"{base}/targets.tsv").source
        found = edges(f"{base}/protein.links.txt")
    assert (source.location, source.checksum) == (f"{base}/targets.tsv", hashlib.sha256(TARGETS.encode()).hexdigest())
    assert found == {("APOE", "APP", 0.7), ("APP", "CLU", 0.699)}


def test_real_lists_give_their_symbols(shared):
    folder = shared / "data/knowledge"
    for path in [*folder.glob("*_2015.tsv"), folder / "alzheimer_bellenguez2022.tsv"]:
        assert len(read_gene_list(path).names) == pd.read_csv(path, sep="\t").symbol.nunique()
    (targets,) = folder.glob("OT-*")
    expected = pd.read_csv(targets, sep="\t").query("globalScore >= 0.3").symbol.unique()
    assert read_gene_list(targets, minimum=[("globalScore", 0.3)]).names == list(expected)
    assert len(read_gene_list(folder / "h.all.v7.0.symbols.gmt", where=[("set", "*_HYPOXIA")]).names) == 200
    assert {"BIN1", "CYP27C1", "ACE"} < set(read_gene_list(folder / "alzheimer_lambert2013_gwas_catalog.tsv").names)


def test_real_networks_give_their_edges(shared):
    folder = shared / "data/knowledge"
    assert read_network(folder / "ppi_biogrid_symbols.txt.gz").edges.num_rows == 258_257
    strong = pd.read_csv(folder / "string_700_scored.tsv.gz", sep="\t").score >= 0.9
    assert read_network(folder / "string_700_scored.tsv.gz", min_score=0.9).edges.num_rows == strong.sum()


def test_lists_side_by_side_are_all_taken(write):
    genes = read_gene_list(write("gene,log2FC,gene,log2FC\nAPOE,1.2,BDNF,-1.1\nCLU,1.1,VGF,-2\n"))
    assert genes.names == ["APOE", "CLU", "BDNF", "VGF"]


def test_a_sif_line_has_an_edge_to_each_of_its_targets(write):
    edges = read_network(write("APOE\tpp\tCLU\tLRP1\nTREM2\tpp\tTYROBP\n")).edges
    assert sorted(edges["name_b"].to_pylist()) == ["CLU", "LRP1", "TYROBP"]


@pytest.mark.parametrize("link", [" APP \tCLU\t604\n  ", '"APP"\t"CLU"\t"604"', "APP\tCLU\t604\t", "APP\tCLU\t0.604"])
def test_strings_headers_over_symbols_are_any_edge_list(write, link):
    edges = read_network(write(f"protein1\tprotein2\tcombined_score\n{link}\n")).edges
    assert edges.to_pylist() == [{"name_a": "APP", "name_b": "CLU", "score": 0.604}]


@pytest.mark.parametrize("title", ["", "Edges of APOE,,\n"])
def test_a_headerless_network_keeps_a_first_edge_without_a_score(write, title):
    found = edges(write(f"{title}APOE,APP,\nAPOE,CLU,0.5\nAPP,CLU,0.7\n"))
    assert found == {("APOE", "APP", None), ("APOE", "CLU", 0.5), ("APP", "CLU", 0.7)}
