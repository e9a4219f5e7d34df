"""The globs by which options name a table's rows and columns."""

from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError, listed

NONE = "none"


def is_match(text: str, glob: str) -> bool:
    """Whether a glob fits, in any case. Its brackets, as in `tau [ng/L]`, may be meant literally."""
    pattern = " ".join(glob.lower().split())
    return fnmatchcase(text.lower(), pattern) or fnmatchcase(text.lower(), pattern.replace("[", "[[]"))


def named_by(option: str, globs: Sequence[str], headers: Sequence[str], file: str) -> NDArray[np.bool_]:
    """Which headers the globs of an option name. `!GLOB` takes some away: from all, if no other glob is given."""
    wanted = [glob for glob in globs if not glob.startswith("!")]
    is_named = np.full(len(headers), bool(globs) and not wanted)
    for glob in sorted(globs, key=lambda glob: glob not in wanted):
        pattern = glob.removeprefix("!").rstrip(": ")
        found = [at for at, header in enumerate(headers) if is_match(header.rstrip(": "), pattern)]
        if not found and glob.lower() != NONE:
            near = get_close_matches(pattern, [*headers[:500], *headers[500:][-500:]], cutoff=0.5) or headers
            raise LoadError(f"{option} '{glob}' matches nothing in {file}. It has {listed(near)}.")
        is_named[found] = glob in wanted
    return is_named


def says_none(globs: Sequence[str]) -> bool:
    """Whether the word `none` is among them, which answers that nothing further is meant."""
    return any(glob.lower() == NONE for glob in globs)
