"""One small synthetic assay, written as each maker's software would write it."""

import numpy as np
import pandas as pd

GENES = ["APOE", "APP", "CLU", "TREM2", "GFAP"]
PROTEINS = ["P02649", "P05067", "P10909", "Q9NZC2", "P14136"]
SAMPLES = ["AD_1", "AD_2", "HC_1", "HC_2"]
VALUES = np.random.default_rng(0).integers(200, 90_000, (len(GENES), len(SAMPLES))).astype(float)
OLINK_IDS = [f"OID0000{number}" for number in range(len(GENES))]
SEQ_IDS = [f"1000{number}-{number + 1}" for number in range(len(GENES))]


def columns(pattern, values=VALUES):
    return {pattern.format(sample, n=n): values[:, n - 1] for n, sample in enumerate(SAMPLES, 1)}


def table(*parts, sep="\t", **options):
    return pd.DataFrame({k: v for part in parts for k, v in part.items()}).to_csv(sep=sep, index=False, **options)


def lines(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def long(**named):
    """A row for each value. Each keyword is a function of the feature's and the sample's position."""
    cells = [(feature, sample) for sample in range(len(SAMPLES)) for feature in range(len(GENES))]
    return pd.DataFrame({name.replace("__", "."): [own(*cell) for cell in cells] for name, own in named.items()})


def olink_long():
    return long(
        SampleID=lambda f, s: SAMPLES[s],
        OlinkID=lambda f, s: OLINK_IDS[f],
        UniProt=lambda f, s: PROTEINS[f],
        Assay=lambda f, s: GENES[f],
        Panel=lambda f, s: "Neurology",
        PlateID=lambda f, s: f"P{s % 2}",
        QC_Warning=lambda f, s: "WARN" if (f, s) == (2, 1) else "PASS",
        LOD=lambda f, s: f + s % 2 + 0.5,
        NPX=lambda f, s: VALUES[f, s],
        Site=lambda f, s: "Lund",
    )


def olink_wide():
    return lines(
        ["project", "NPX Manager"],
        ["NPX data"],
        ["Panel", *["Neurology"] * 7],
        ["Assay", *GENES, "Plate ID", "QC Warning"],
        ["Uniprot ID", *PROTEINS],
        ["OlinkID", *OLINK_IDS],
        [],
        *([name, *VALUES[:, s], f"P{s % 2}", "Warning" if s == 1 else "Pass"] for s, name in enumerate(SAMPLES)),
        [],
        ["LOD", *(f + 1.5 for f in range(5))],
        ["Missing Data freq.", *["0%"] * 5],
    )


def adat():
    margin = [""] * 5
    return lines(
        ["^HEADER"],
        ["!Version", "1.2"],
        ["^COL_DATA"],
        ["^ROW_DATA"],
        ["^TABLE_BEGIN"],
        [*margin, "SeqId", *SEQ_IDS],
        [*margin, "EntrezGeneSymbol", *GENES],
        [*margin, "Type", *["Protein"] * 5],
        [*margin, "Dilution", 20, 20, 0.5, 20, 20],
        ["PlateId", "SampleId", "SampleType", "RowCheck", "NormScale_20", *[""] * 6],
        *(
            [f"P{s % 2}", name, "Sample", "FLAG" if s == 1 else "PASS", 1.1, "", *VALUES[:, s]]
            for s, name in enumerate(SAMPLES)
        ),
    )


def report(run, protein, value, **more):
    """Two precursors restate each value."""
    named = {run: lambda f, s: f"/data/{SAMPLES[s]}.raw", protein: lambda f, s: PROTEINS[f]}
    once = long(**named, **{value: lambda f, s: VALUES[f, s]}, **more)
    return pd.concat([once.assign(Charge=2), once.assign(Charge=3)]).to_csv(sep="\t", index=False)


def mwtab():
    return lines(
        ["#METABOLOMICS WORKBENCH STUDY_ID:ST000000"],
        ["PR:PROJECT_SUMMARY", '"Synthetic, with a quote that stays open'],
        *(
            ["SUBJECT_SAMPLE_FACTORS   ", f"U{s}", name, f"Group:{name[:2]}", "Age=70"]
            for s, name in enumerate(SAMPLES)
        ),
        ["MS_METABOLITE_DATA:UNITS", "Peak area"],
        ["MS_METABOLITE_DATA_START"],
        ["Samples", *SAMPLES],
        ["Factors", *(f"Group:{name[:2]}" for name in SAMPLES)],
        *([f"compound {f}", *row] for f, row in enumerate(VALUES)),
        ["MS_METABOLITE_DATA_END"],
    )


def gct(size, *facts):
    rows = ([f"{f}_at", gene, *VALUES[f]] for f, gene in enumerate(GENES))
    return lines(["#1.3" if facts else "#1.2"], size, ["Name", "Description", *SAMPLES], *facts, *rows)


OTHER = VALUES / 7
COUNTS = VALUES.astype(int)
# The format, what its values are, and the file.
EXPORTS = {
    "olink long": ("olink", "logarithm", olink_long().to_csv(sep=";", index=False)),
    "olink wide": ("olink", "logarithm", olink_wide()),
    "adat": ("somascan", "intensity", adat()),
    "maxquant": (
        "maxquant",
        "intensity",
        table({"Protein IDs": PROTEINS, "Intensity": 9.5}, columns("Intensity {}", OTHER), columns("LFQ intensity {}")),
    ),
    "fragpipe": (
        "fragpipe",
        "intensity",
        table(
            {"Protein": [f"sp|{each}|X_HUMAN" for each in PROTEINS], "Protein ID": PROTEINS},
            {"Combined Spectral Count": 9},
            columns("{} Spectral Count", COUNTS % 9),
            columns("{} Intensity"),
            columns("{} MaxLFQ Intensity", 0 * VALUES),
        ),
    ),
    "tmt-integrator": (
        "fragpipe",
        "intensity",
        table({"Index": PROTEINS, "NumberPSM": 3, "Gene": GENES, "ReferenceIntensity": 17.5}, columns("{}")),
    ),
    "tmt-integrator, reordered, with reference channels": (
        "fragpipe",
        "intensity",
        table(columns("{}"), {"RefInt_1": OTHER[:, 0], "ReferenceIntensity": 17.5, "MaxPepProb": 0.9, "Index": GENES}),
    ),
    "diann genes": ("diann", "intensity", table({"Genes": GENES, "N.Proteotypic.Sequences": 4}, columns("/{}.raw"))),
    "spectronaut peptides with their proteins' values": (
        "spectronaut",
        "intensity",
        table(
            {"PG.ProteinGroups": np.repeat(PROTEINS, 2), "EG.PrecursorId": [f"_PEP{f}_.2" for f in range(10)]},
            columns("[{n}] {}.raw.PG.Quantity", np.repeat(VALUES, 2, axis=0)),
        ),
    ),
    "genomestudio, reordered, with symbols alone": (
        "genomestudio",
        "intensity",
        table(columns("{}.AVG_Signal"), {"SYMBOL": GENES}) + "\t\t\t\t[Control Probe Profile]\n1\t2\t3\t4\tBIOTIN\n",
    ),
    "diann matrix": (
        "diann",
        "intensity",
        table({"Protein.Group": PROTEINS, "Protein.Names": "X", "N.Sequences": 4}, columns(r"D:\runs\{}.mzML")),
    ),
    "diann report": ("diann", "intensity", report("Run", "Protein__Group", "PG__MaxLFQ")),
    "spectronaut pivot": (
        "spectronaut",
        "intensity",
        table(
            {"PG.Qvalue": 0.01, "PG.ProteinGroups": PROTEINS},
            columns("[{n}] {}.raw.PG.IBAQ", OTHER),
            columns("[{n}] {}.raw.PG.Quantity"),
        ),
    ),
    "spectronaut report": ("spectronaut", "intensity", report("R__FileName", "PG__ProteinGroups", "PG__Quantity")),
    "proteome discoverer": (
        "proteome-discoverer",
        "intensity",
        table(
            {"Accession": PROTEINS, "# PSMs": 12, "Abundance Ratio: (AD) / (HC)": 1.5},
            columns("Abundance: {}", OTHER),
            columns("Abundances (Normalized): {}"),
            columns("Abundances Count: {}", COUNTS % 9),
        ),
    ),
    "perseus": (
        "perseus",
        None,
        lines(
            [*(f"LFQ intensity {name}" for name in SAMPLES), "Peptides", "Protein IDs"],
            ["#!{Type}E", "E", "E", "E", "N", "T"],
            ["#!{C:Group}AD", "AD", "HC", "HC"],
            *([*row, 3, protein] for row, protein in zip(VALUES, PROTEINS, strict=True)),
        ),
    ),
    "perseus with typed headers": (
        "perseus",
        None,
        table(columns("{}"), {"N: Peptides": 3, "T: Protein IDs": PROTEINS}),
    ),
    "gct 1.2": ("gct", None, gct([5, 4])),
    "gct 1.3": ("gct", None, gct([5, 4, 1, 1], ["group", "na", "AD", "AD", "HC", "HC"])),
    "genomestudio": (
        "genomestudio",
        "intensity",
        "[Header]\nNormalization\tnone\n[Sample Probe Profile]\n"
        + table(
            {"PROBE_ID": [f"ILMN_{f}" for f in range(5)], "SYMBOL": GENES},
            columns("{}.AVG_Signal"),
            columns("{}.BEAD_STDERR", OTHER),
        )
        + "[Control Probe Profile]\nBIOTIN\t1\t2\n",
    ),
    "featurecounts": (
        "featurecounts",
        "counts",
        "# Program:featureCounts v2\n"
        + table(
            {"Geneid": GENES, "Chr": 1, "Start": 5, "End": 90, "Strand": "+", "Length": 86},
            columns("out/{}/Aligned.sortedByCoord.out.bam", COUNTS),
        ),
    ),
    "metaphlan": (
        "metaphlan",
        "proportion",
        "#mpa_v30\n" + table({"clade_name": [f"k__B|p__{f}" for f in range(5)], "NCBI_tax_id": 2}, columns("{}")),
    ),
    "mwtab": ("mwtab", "intensity", mwtab()),
    "mzmine": (
        "mzmine",
        "intensity",
        table(
            {"row ID": range(5), "row m/z": 100.25, "row retention time": 1.5}, columns("{}.mzML Peak area"), sep=","
        ),
    ),
    "mzmine modular": (
        "mzmine",
        "intensity",
        table(
            {"id": range(5), "mz": 100.25, "rt": 1.5, "area": 9.5},
            columns("datafile:{}.mzML:height", OTHER),
            columns("datafile:{}.mzML:area"),
            sep=",",
        ),
    ),
}
WITHOUT_GENES = ("metaphlan", "mwtab", "mzmine")


def htseq(sample):
    return lines(*zip(GENES, COUNTS[:, sample], strict=True), ["__no_feature", 70_000], ["__ambiguous", 12])


def star(sample, first_share=0.02):
    first = (COUNTS[:, sample] * first_share).astype(int)
    rows = zip(GENES, COUNTS[:, sample] + first, first, COUNTS[:, sample], strict=True)
    return lines(["N_unmapped", 5, 5, 5], ["N_noFeature", 9, 900_000, 9], *rows)


def salmon(sample):
    return table({"Name": GENES, "Length": 900, "EffectiveLength": 750.5, "TPM": 2.5, "NumReads": VALUES[:, sample]})
