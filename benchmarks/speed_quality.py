"""The first five principal components beside R's prcomp, which finds them all even when it is given a rank."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, timed
from benchmarks.speed_markers import in_r
from panelhouse.analysis.quality.components import principal_components

_PRCOMP = "seconds <- min(replicate(2, system.time(found <<- t(prcomp(table, rank. = 5)$x))[[3]]))"


def _components(n_samples: int, n_features: int) -> Comparison:
    generator = np.random.default_rng(0)
    factors = generator.normal(size=(n_samples, 3)) @ generator.normal(size=(3, n_features))
    synthetic = factors + generator.normal(size=(n_samples, n_features))
    seconds, ours = timed(lambda: principal_components(synthetic), repeats=2)
    peer_seconds, theirs = in_r(_PRCOMP, synthetic)
    agrees = np.allclose(np.abs(ours.scores).ravel(), np.abs(theirs), atol=1e-6)
    work = f"Five principal components, {n_samples:,} x {n_features:,}"
    return Comparison(work, seconds, "prcomp", peer_seconds, 2, bool(agrees))


def measure() -> Iterator[Comparison]:
    for shape in ((200, 1_500), (90, 20_000), (500, 20_000), (2_000, 400)):
        yield _components(*shape)
