"""How far each marker's effect is believed, given all the markers that were measured with it."""

import numpy as np

from panelhouse.analysis.arrays import Floats

# Under the prior, a z score is normal with one of these variances. The first is the null.
VARIANCES = 1 + np.append(0, 0.25 * 2.0 ** np.arange(10))
NULL_PSEUDOCOUNT = 10
EM_STEPS = 100
GRID_POINTS = 60

FIXED_PREFERENCE = 0.2
LEARNED_PREFERENCE = 0.6


def retained_share(z_scores: Floats) -> Floats:
    """The posterior mean of each effect over its estimate, by adaptive shrinkage (Stephens 2017).

    The prior is a mixture of centred normals, fitted to a histogram of all the z scores.
    """
    sizes = np.abs(z_scores)
    grid = np.linspace(0, max(sizes.max(), 1.0), GRID_POINTS)
    counts = np.bincount(np.rint(sizes / grid[1]).astype(np.intp), minlength=GRID_POINTS)
    # Dividing by the widest component's exponential keeps large scores from underflowing.
    density = np.exp(-0.5 * grid[:, None] ** 2 * (1 / VARIANCES - 1 / VARIANCES[-1])) / np.sqrt(VARIANCES)
    shares = np.where(VARIANCES == 1, 0.9, 0.01)
    for _ in range(EM_STEPS):
        # An EM step does not depend on the sum of the shares, so they need no normalising.
        shares *= (counts / density.dot(shares)).dot(density)
        shares[0] += NULL_PSEUDOCOUNT
    return np.interp(sizes, grid, density.dot(shares * (1 - 1 / VARIANCES)) / density.dot(shares))


def preference(z_scores: Floats, standing: Floats, n_samples: float) -> Floats:
    """A factor that favours markers with a high level and a wide spread, whose effects replicate best.

    To a fixed tilt is added the trend of |z| over both ranks in these data, which can also reverse it. The
    whole follows the error of picking the best of many, so it fades with few markers or many samples.
    """
    sizes = np.abs(z_scores)
    relative = sizes / (sizes.mean() or 1.0) - 1
    trend = np.linalg.solve(
        np.einsum("am,bm->ab", standing, standing) + np.eye(2), np.einsum("am,m->a", standing, relative)
    )
    tilt = np.einsum("a,am->m", FIXED_PREFERENCE + LEARNED_PREFERENCE * trend, standing)
    need = np.log(len(sizes)) / np.log(3000) * np.sqrt(50 / n_samples)
    return np.exp(need * tilt)
