"""Where GEO keeps its files. The two base addresses are settings, for mirrors and tests."""

import os
import re


def _web() -> str:
    return (os.environ.get("PANELHOUSE_GEO_WEB") or "https://www.ncbi.nlm.nih.gov/geo").rstrip("/")


def _folder(kind: str, accession: str) -> str:
    base = (os.environ.get("PANELHOUSE_GEO_FILES") or "https://ftp.ncbi.nlm.nih.gov/geo").rstrip("/")
    return f"{base}/{kind}/{re.sub(r'[0-9]{1,3}$', 'nnn', accession)}/{accession}"


def is_accession(text: str | None, prefix: str) -> bool:
    """Whether `text` is an accession of this kind, and so may become part of an address."""
    return re.fullmatch(prefix + "[0-9]{1,12}", text or "") is not None


def page(accession: str) -> str:
    return f"{_web()}/query/acc.cgi?acc={accession}"


def matrix_folder(series: str) -> str:
    return f"{_folder('series', series)}/matrix/"


def family(series: str) -> str:
    return f"{_folder('series', series)}/soft/{series}_family.soft.gz"


def curated(dataset: str) -> str:
    return f"{_folder('datasets', dataset)}/soft/{dataset}.soft.gz"


def annotation(platform: str) -> str:
    return f"{_folder('platforms', platform)}/annot/{platform}.annot.gz"


def platform_table(platform: str) -> str:
    return f"{_web()}/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"


def counts(series: str) -> str:
    file = f"{series}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    return f"{_web()}/download/?type=rnaseq_counts&acc={series}&format=file&file={file}"
