"""A sample's descriptive fields as attributes, each under a key of its own."""

import re
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa

from panelhouse.loaders.arrays import text_array
from panelhouse.loaders.geo.series import Fields, first
from panelhouse.loaders.records import ATTRIBUTES

_KEYLESS = "characteristics"
_KEYS = {
    "title": "title",
    "source_name": "source",
    "description": "description",
    "organism": "organism",
    "molecule": "molecule",
    "label": "dye",
    "platform_id": "platform",
    "submission_date": "submission_date",
    "instrument_model": "instrument_model",
    "library_strategy": "library_strategy",
}
_RESERVED = frozenset(_KEYS.values())
_CHANNEL = re.compile(r"(.+?)(?:_ch(\d+))?", re.DOTALL)


def is_attribute(field: str) -> bool:
    """Whether a sample's field of this name becomes attributes."""
    match = _CHANNEL.fullmatch(field)
    return match is not None and (match[1] in _KEYS or match[1] == _KEYLESS)


def attribute_table(samples: dict[str, Fields]) -> pa.Table:
    """One row for each sample and key."""
    rows = [
        (sample_id, key, value)
        for sample_id, sample in samples.items()
        for key, value in sample_attributes(sample).items()
    ]
    return pa.Table.from_arrays([text_array([row[i] for row in rows]) for i in range(3)], schema=ATTRIBUTES)


def sample_attributes(sample: Fields) -> dict[str, str]:
    """The second value under a key gets `key_2`, the third `key_3`."""
    attributes: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for key, value in _pairs(sample):
        distinct = key
        while distinct in attributes:
            seen[key] += 1
            distinct = f"{key}_{seen[key] + 1}"
        if value:
            attributes[distinct] = value
    return attributes


def _pairs(sample: Fields) -> Iterator[tuple[str, str]]:
    has_one_channel = first(sample, "channel_count") == "1"
    for field, values in sample.items():
        match = _CHANNEL.fullmatch(field)
        if match is None:
            continue
        name, channel = match.groups()
        suffix = "" if has_one_channel or channel in (None, "1") else f"_ch{channel}"
        if name in _KEYS:
            yield from ((_KEYS[name] + suffix, value) for value in values)
        elif name == _KEYLESS:
            for text in values:
                for key, value in _characteristics(text):
                    yield key + (suffix or ("_ch1" if key in _RESERVED else "")), value


def _characteristics(text: str) -> list[tuple[str, str]]:
    """Older series pack several into one line: `age: 63; sex: F`."""
    for separator in ";,":
        pieces = [piece for piece in text.split(separator) if piece.strip()]
        if len(pieces) > 1 and all(piece.count(":") == 1 for piece in pieces):
            pairs = dict(map(_keyed, pieces))
            if len(pairs) == len(pieces) and _KEYLESS not in pairs:
                return list(pairs.items())
    return [_keyed(text)]


def _keyed(text: str) -> tuple[str, str]:
    """The colon of a time, a ratio or an address does not end a key."""
    key, colon, value = text.partition(":")
    words = key.lower().split()
    is_ratio = value[:1].isdigit() and key[-1:].isdigit() and words[-1].isdigit()
    if not colon or not words or is_ratio or value.startswith("//"):
        return _KEYLESS, text.strip()
    return " ".join(words), value.strip()
