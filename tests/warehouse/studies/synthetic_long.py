"""Synthetic stand-ins for the three series of Long et al. 2016, with their sizes and spellings and planted markers."""

from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import pyarrow.parquet
from isal import igzip

from tests.loopback_geo import annot_path, matrix_path, platform_path
from tests.synthetic_geo import SyntheticSeries, platform_soft, series_matrix

BANDED = ("ECH1", "HOXB7", "ERBB2")
SHIFTED = ("NHLRC2", "FN1", "SLC6A13")
PLANTED = (*BANDED, *SHIFTED)
IN_POOL = ("ERBB2", "FN1", "SLC6A13")
NAGELE = ("PTCD2", "FRMD8", "C9orf9", "LGALS1", "POMC", "MAPKAPK5", "CENTA2", "DNAJC8", "ANKHD1", "MRPL34")
N_SHARED = 3
AFFECTED_REGIONS = ("Entorhinal Cortex", "Posterior Singulate")

_AD = "Alzheimer's Disease"
_FIRST = {_AD: 50, "Older control": 20, "Younger control": 20, "Breast cancer": 30, "Parkinson's Disease": 29}
_SECOND = {_AD: 36, "Control": 57, "Parkinson's Disease": 48, "Breast cancer": 18, "Multiple sclerosis": 7}
_REGIONS = {
    "Entorhinal Cortex": (10, 13),
    "hippocampus": (10, 13),
    "Medial Temporal Gyrus": (16, 12),
    "Posterior Singulate": (9, 13),
    "Superior Frontal Gyrus": (23, 11),
    "Primary Visual Cortex": (19, 12),
}


@dataclass(frozen=True)
class _NamedBySource(SyntheticSeries):
    """The first characteristic is written as the source name, as some of the serum series do with the diagnosis."""

    def fields(self, position):
        diagnosis = self.characteristics[position][0]
        return [
            (name, diagnosis.partition(": ")[2] if name == "source_name_ch1" else value)
            for name, value in super().fields(position)
            if value != diagnosis
        ]


def geo_files(*, proteins=9486, probes=54675):
    """The files for a `LoopbackGeo`."""
    random, genes = np.random.default_rng(2016), _genes(proteins)
    levels = random.normal(9, 1.2, (proteins, 1))
    first = _serum(random, levels, _FIRST, "GSE29676", 734833, SyntheticSeries, unknown_ages=4)
    second = _serum(random, levels, _SECOND, "GSE39087", 955000, _NamedBySource, unknown_ages=3)
    for sample in range(10, 10 + N_SHARED):  # Arrays that were deposited again under new ids.
        second.values[:, sample] = first.values[:, sample]
        second.characteristics[sample] = first.characteristics[sample]
    brain = _brain(random, probes, proteins)
    on_probes = {probe: genes[index % proteins] for index, probe in enumerate(brain.feature_ids)}
    return {
        **{matrix_path(each.accession): igzip.compress(series_matrix(each), 1) for each in (first, second, brain)},
        platform_path("GPL13669"): platform_soft(dict(zip(first.feature_ids, genes, strict=True)), "GPL13669"),
        annot_path("GPL570"): igzip.compress(platform_soft(on_probes, "GPL570")),
    }


def write_gene_lists(folder, *, proteins=9486):
    """Synthetic lists under the names and columns of the two that the study downloads: a fifth of the array."""
    others = _genes(proteins)[len(PLANTED) :: 5]
    rows = [f"DOID:10652\t{gene}" for gene in (*IN_POOL, *others)] + ["DOID:9970\tECH1"]
    half = len(rows) // 2
    (folder / "integrated.tsv").write_text("\n".join(["slim_id\tgene_symbol", *rows[:half]]))
    (folder / "gene-associations.tsv").write_text("\n".join(["doid_code\tsymbol", *rows[half:]]))


def _genes(count):
    table = pyarrow.parquet.read_table(str(files("panelhouse.loaders") / "data" / "hgnc.parquet"), columns=["symbol"])
    named = (*PLANTED, *NAGELE)
    others = [symbol for symbol in table["symbol"].to_pylist() if symbol not in (*named, "ADAP2", "SPACA9")]
    return [*named, *others[:: len(others) // count]][:count]


def _effects(random, is_case):
    """In standard deviations, for each of `PLANTED`. No marker shows every case, so a panel needs several."""
    side = random.choice([-1, 1], len(is_case))
    sizes = np.array([6 * side, 5 * side, -5 * side, *(np.full(len(is_case), size) for size in (4, 4, -4))])
    return sizes * is_case * (random.random(sizes.shape) < np.array([[0.9], [0.8], [0.8], [0.7], [0.7], [0.7]]))


def _serum(random, levels, groups, accession, first_id, kind, *, unknown_ages):
    labels = np.repeat(list(groups), list(groups.values()))
    ages = random.integers(60, 90, len(labels)) - 15 * (labels == "Younger control")
    logs = levels + random.normal(0, 0.5, (len(levels), len(labels)))
    logs[::7] += 0.02 * (ages - 70)
    logs[: len(PLANTED)] += 0.5 * _effects(random, labels == _AD)
    values = 2**logs
    values[-1, ::9] = -3  # Background subtraction leaves some values below one.
    characteristics = [
        [
            f"disease state: {label}",
            f"age: {age if index >= unknown_ages else ('unk', 'unknown')[index % 2]}",
            f"gender: {random.choice(['female', 'male'])}",
        ]
        for index, (label, age) in enumerate(zip(labels, ages, strict=True))
    ]
    sample_ids = [f"GSM{first_id + index}" for index in range(len(labels))]
    feature_ids = [f"spot{index:05}" for index in range(len(levels))]
    return kind(sample_ids, feature_ids, values.round(2), characteristics, accession, "GPL13669")


def _brain(random, probes, proteins):
    samples = [
        (region, label)
        for region, counts in _REGIONS.items()
        for label, count in zip((_AD, "normal"), counts, strict=True)
        for _ in range(count)
    ]
    ages = [f"{age} years" for age in random.integers(63, 100, len(samples))]
    ages[-3:] = "85 days", "73 days", "00 years"
    characteristics = [
        [
            f"Organ Region: {region}\xa0",
            f"Disease State: {label}\xa0",
            f"Sex: {random.choice(['female', 'male'])}\xa0",
            f"Age: {age}",
        ]
        for (region, label), age in zip(samples, ages, strict=True)
    ]
    logs = random.normal(8, 1.5, (probes, 1)) + random.normal(0, 0.5, (probes, len(samples)))
    effects = _effects(random, np.array([label == _AD and region in AFFECTED_REGIONS for region, label in samples]))
    for start in range(0, probes - len(PLANTED), proteins):
        logs[start : start + len(PLANTED)] += 0.5 * effects
    sample_ids = [f"GSM{119615 + index}" for index in range(len(samples))]
    feature_ids = [f"{200000 + index}_at" for index in range(probes)]
    return SyntheticSeries(sample_ids, feature_ids, (2**logs).round(2), characteristics, "GSE5281", "GPL570")
