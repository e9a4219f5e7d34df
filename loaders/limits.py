"""The largest input that is read. Each limit lies well above the largest series in GEO."""

from panelhouse.loaders.errors import LoadError

MAX_SAMPLES = 200_000
MAX_FEATURES = 10_000_000
MAX_VALUES = 2_000_000_000
MAX_LINE_BYTES = 128 << 20
# The lines that describe one sample, series or platform; a much-used platform lists some 200,000 samples.
MAX_DESCRIPTION_LINES = 1_000_000
MAX_UNPACKED_BYTES = 64 << 30
# 50,000 samples of 3,000 features, with every digit written, are 3.5 GiB.
MAX_TABLE_BYTES = 4 << 30
# For what is held in memory whole: workbooks, lists, one platform table, the descriptions of a series.
MAX_HELD_BYTES = 2 << 30
# Measurements pack 3 to 50 times. Filler packs 1,000 times, and is refused without unpacking it all.
MAX_PACKING_RATIO = 300
PACKING_RATIO_FROM_BYTES = 32 << 20


def check_shape(name: object, *, samples: int = 0, features: int = 0) -> None:
    """Refuse the file `name` if its matrix is, or has already become, too large."""
    for what, count, limit in (
        ("samples", samples, MAX_SAMPLES),
        ("features", features, MAX_FEATURES),
        ("values", samples * features, MAX_VALUES),
    ):
        if count > limit:
            raise LoadError(f"{name} has more than the limit of {limit:,} {what}. Load a part of it.")


def check_size(name: object, size: int, limit: int, what: str) -> None:
    """Refuse the file `name` if `what`, a part or measure of it, is over `limit` bytes."""
    if size > limit:
        raise LoadError(
            f"{name}: {what} is over the limit of {limit / 2**20:,.0f} MiB. "
            "Check that this is the right file, or load a part of it."
        )


def check_unpacked(name: object, *, unpacked: int, packed: int) -> None:
    """Refuse the file `name`, of `packed` bytes, if it has unpacked to too much."""
    check_size(name, unpacked, MAX_UNPACKED_BYTES, "the unpacked size")
    if unpacked > max(PACKING_RATIO_FROM_BYTES, MAX_PACKING_RATIO * packed):
        raise LoadError(
            f"{name} unpacks to more than the limit of {MAX_PACKING_RATIO} times its size, which "
            "measurements never do. Check that this is the right file."
        )
