"""Samples that are named by the files of their runs."""

import re
from collections.abc import Sequence
from pathlib import Path

_ENDING = re.compile(
    r"(?i)([._]?aligned(\.sortedbycoord)?\.out|[._](sorted|sort|markdup|dedup))*"
    r"\.(bam|sam|cram|cel|raw|mzml|mzxml|wiff2?|d|dia|htrms|cdf|fastq|fq)(\.(gz|dia))?$"
)


def run_name(path: str) -> str:
    """A run's file without its folder and ending: `/data/AD_1.mzML` is `AD_1`. Any other name stays as it is."""
    if "." not in path or not _ENDING.search(path):
        return path
    parts = [part for part in re.split(r"[/\\]", _ENDING.sub("", path)) if part]
    return parts[-1] if parts else path


def run_names(paths: Sequence[str]) -> list[str]:
    """The runs' names; or their folders', where each file has the same name; or else the paths."""
    folders = [re.split(r"[/\\]", f"/{path}")[-2] for path in paths]
    for names in (list(map(run_name, paths)), folders):
        if len(set(names) - {""}) == len(paths):
            return names
    return list(paths)


def sample_of_file(path: Path | None, usual_ending: str) -> str:
    """The sample of a file that holds one: its name without what every such file is called, or else its folder's."""
    if path is None:
        return "sample_1"
    stem = Path(path.name.removesuffix(".gz")).stem
    return re.sub(f"(?i)(?:{usual_ending})$", "", stem) or path.resolve().parent.name or stem
