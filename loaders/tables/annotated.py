"""AnnData objects and h5ad files, which say themselves what is a sample, a feature and an attribute."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import source_of
from panelhouse.loaders.records import Source
from panelhouse.loaders.tables.frames import read_frame
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.repeats import repeated_names
from panelhouse.loaders.tables.sheets import text_sheet

if TYPE_CHECKING:
    from anndata import AnnData

HDF5_MAGIC = b"\x89HDF"


def read_anndata(source: "Path | AnnData") -> tuple[Matrix, Source]:
    """The values of `X`, the attributes of `obs` and the annotation of `var`."""
    data, name = (_read_h5ad(source), str(source)) if isinstance(source, Path) else (source, "The AnnData")
    limits.check_shape(name, samples=data.n_obs, features=data.n_vars)
    if data.X is None or not data.n_obs:
        raise LoadError(f"{name} has no values in X. Put the layer that you want to load there.")
    dense = data.to_memory().to_df() if data.isbacked else data.to_df()
    values = np.array(dense.to_numpy(np.float64).T, order="C")
    values[np.isinf(values)] = np.nan
    if data.obs.index.has_duplicates:
        repeated = listed(repeated_names(list(data.obs.index)))
        raise LoadError(f"{name} has duplicate sample ids: {repeated}. Give each sample an id of its own.")
    samples, features = (text_sheet(read_frame(frame, name)) for frame in (data.obs, data.var))
    sample_ids = samples.columns[0]
    matrix = Matrix(sample_ids, values, samples.without(0).facts(sample_ids), features)
    if isinstance(source, Path):
        return matrix, source_of(source)
    digest = hashlib.sha256(values.data)
    digest.update(ascii([samples, features]).encode())
    return matrix, Source("AnnData", digest.hexdigest())


def _read_h5ad(path: Path) -> "AnnData":
    try:
        import anndata
    except ImportError:
        raise LoadError(f"{path} needs AnnData. Install it with: pip install 'panelhouse[anndata]'") from None
    try:
        return anndata.read_h5ad(path)
    except Exception as error:  # HDF5 and AnnData raise nearly every type for a file that is not theirs.
        raise LoadError(f"{path} is not an h5ad file that can be read ({str(error)[:120]}). Write it again.") from None
