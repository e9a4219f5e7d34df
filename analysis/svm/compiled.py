"""How the SVM's loops are compiled, and the memory layout that lets them use vector instructions."""

import math
from typing import Any

import numpy as np
from numba import njit

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.errors import AnalysisError

LANES = 8  # doubles in the widest vector register, and in a cache line
MAX_SAMPLES = 10_000

# No loop allocates, so numba's reference counting, which costs as much as a solver step, is left out.
# Sums may be reordered and fused; comparisons and infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "cache": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
compiled = njit(**_OPTIONS)
# For functions that only compiled code calls: without a Python wrapper they compile in half the time.
internal = njit(**_OPTIONS | {"no_cpython_wrapper": True})


def padded_rows(rows: int, samples: int) -> Floats:
    """Zeros, with each row starting on a cache line and padded to whole vectors."""
    if samples > MAX_SAMPLES:
        raise AnalysisError(
            f"The SVM holds a samples-by-samples matrix and takes at most {MAX_SAMPLES:,} samples, "
            f"not {samples:,}. Check that samples are rows, or use a subset."
        )
    width = math.ceil(samples / LANES) * LANES
    memory = np.zeros(rows * width + LANES)
    start = -(memory.ctypes.data // memory.itemsize) % LANES
    return memory[start : start + rows * width].reshape(rows, width)
