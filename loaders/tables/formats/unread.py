"""Instruments' own files, which are recognised so that the way from them to a table can be named."""

import re
from dataclasses import dataclass

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.file import TableFile


@dataclass(frozen=True)
class Unread:
    """`signature` is a pattern for the file's first bytes."""

    title: str
    signature: bytes
    way: str


UNREAD = (
    Unread(
        "GenePix results (GPR)",
        rb"(?s)\W*ATF\W.{0,600}GenePix",
        "Read the arrays with `read.maimages` of R's limma, correct their background, and write the matrix as CSV.",
    ),
    Unread(
        "NanoString counts (RCC)",
        rb"\W*<Header>\W+FileVersion",
        "Import the lanes into nSolver, or read them with R's NanoStringNCTools, and export the counts as CSV.",
    ),
    Unread(
        "Affymetrix intensities (CEL)",
        rb"\[CEL\]|\x40\0\0\0\x04\0\0\0|\x3b\x01\0\0\0",
        "Summarise the arrays with `rma` of R's oligo or affy, and write the matrix as CSV.",
    ),
    Unread(
        "Illumina intensities (IDAT)",
        rb"IDAT[\x01-\x09]\0",
        "Export a profile from GenomeStudio, or read the arrays with R's minfi or limma and write the matrix as CSV.",
    ),
)


def refuse_unread(file: TableFile) -> None:
    for each in UNREAD:
        if re.match(each.signature, file.start):
            raise LoadError(f"{file.name} holds the {each.title} of one sample, which are not read here. {each.way}")
