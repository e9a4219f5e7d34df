"""How files write a missing number."""

import numpy as np
from numpy.typing import NDArray

# For a whole cell, in any case. Both Python's and Arrow's regular expressions read it.
GAP = (
    "[-.?\u2013\u2014]+|#?n[/.]?a[.]?|<na>|[+-]?nan|null|none|missing|filtered"
    "|#(div/0|value|num|ref)!|#name[?]|#nv|[+-]?inf(inity)?"
)
# A value below what the assay can detect or quantify. It loads as minus infinity.
_AT_MOST = "\u2264"
_LIMIT = r"(l?lo[dq]|ll?d|m?dl|ql|min|(detection|quanti[a-z]+) limit|limit of [a-z]+|(fit curve |detection )?range)"
BELOW_DETECTION = (
    rf"(<=?|{_AT_MOST}) ?(\d*[.,]?\d+(e-?\d+)?|{_LIMIT})?( ?[(][^)]*[)])?|(below|under)( the)? ({_LIMIT}|detection)"
    r"|n[./]?d[.]?|b[.]?d[.]?l[.]?|bl?lo[dq]|bl[dq]|bql|l?lo[dq]|oor ?<|< ?oor"
    r"|(not |non-?|un)detect(ed|able)"
)


def below_detection_notes(values: NDArray[np.float64]) -> list[str]:
    count = np.count_nonzero(values == -np.inf)
    return [f"Values below detection: {count:,}."] if count else []
