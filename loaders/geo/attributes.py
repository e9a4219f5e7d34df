"""A sample's descriptive fields as attributes, each under a key of its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import pyarrow as pa

from panelhouse.loaders.arrays import text_table
from panelhouse.loaders.codes import coded_texts, unknown_note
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
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_LONGEST_KEY = 14
_CHANNEL = re.compile(r"(.+?)(?:_ch(\d+))?", re.DOTALL)


def is_attribute(field: str) -> bool:
    """Whether a sample's field of this name becomes attributes."""
    match = _CHANNEL.fullmatch(field)
    return match is not None and (match[1] in _KEYS or match[1] == _KEYLESS)


def attribute_table(samples: dict[str, Fields]) -> tuple[pa.Table, list[str]]:
    """One row for each sample and key, and notes."""
    attributes = list(map(sample_attributes, samples.values()))
    if prose := _prose_keys(attributes):
        attributes = [sample_attributes(sample, prose) for sample in samples.values()]
    _without_thousands_marks(attributes)
    notes = _without_codes(attributes)
    rows = [(sample_id, *pair) for sample_id, own in zip(samples, attributes, strict=True) for pair in own.items()]
    return text_table(rows, ATTRIBUTES), notes


def sample_attributes(sample: Fields, prose: frozenset[str] = frozenset()) -> dict[str, str]:
    """The second value under a key gets `key_2`, the third `key_3`. A line with a key in `prose` has no key."""
    attributes: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for key, value in _pairs(sample, prose):
        distinct = key
        while distinct in attributes:
            seen[key] += 1
            distinct = f"{key}_{seen[key] + 1}"
        if value:
            attributes[distinct] = value
    return attributes


def _pairs(sample: Fields, prose: frozenset[str]) -> Iterator[tuple[str, str]]:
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
            for text in (value.replace("\u00a0", " ") for value in values):
                pairs = _characteristics(text)
                for key, value in pairs if prose.isdisjoint(dict(pairs)) else [(_KEYLESS, text.strip())]:
                    yield key + (suffix or ("_ch1" if key in _RESERVED else "")), value


@lru_cache(1 << 12)
def _characteristics(text: str) -> list[tuple[str, str]]:
    """Older series pack several into one line, as in `AD; age: 63; sex: F`, or write `age=63`.

    A line without a colon is kept whole as well.
    """
    whole = [] if ":" in _masked(text) else [(_KEYLESS, text.strip())]
    for separator in ";,|":
        pieces = [piece for piece in _split(text, separator) if piece.strip()]
        if len(pieces) < 2:
            continue
        # After `key:`, an equals sign is part of the value: `infection: SARS-CoV-2, MOI = 1`.
        starts_keyed = _keyed(pieces[0], ":")[0] != _KEYLESS
        pairs = [_keyed(piece, ":" if starts_keyed else ":=") for piece in pieces]
        keyed = [pair for pair in pairs if pair[0] != _KEYLESS]
        # A comma may be part of one key, as in `age, years: 63`.
        needed = len(pairs) if starts_keyed else 1 if separator == ";" or whole else 2
        if len(dict(keyed)) == len(keyed) >= needed and all(_masked(piece).count(":") < 2 for piece in pieces):
            return whole + keyed if whole else pairs
    key, value = _keyed(text, ":=")
    return [(key, value)] if key == _KEYLESS else [*whole, (key, value)]


def _keyed(text: str, marks: str) -> tuple[str, str]:
    """The colon of a time, a ratio or an address does not end a key, nor does a mark in brackets."""
    masked = _masked(text)
    at = next((masked.index(mark) for mark in marks if mark in masked), 0)
    key, value = text[:at], text[at + 1 :]
    words = key.lower().split()
    is_ratio = value[:1].isdigit() and key[-1:].isdigit() and words[-1].isdigit()
    is_prose = len(masked[:at].split()) > _LONGEST_KEY or (text[at : at + 1] == "=" and key.endswith(("<", ">")))
    if not words or is_ratio or is_prose or value.startswith("//"):
        return _KEYLESS, text.strip()
    return " ".join(words), value.strip()


def _masked(text: str) -> str:
    """The text with whatever is in brackets blanked out, at the same length."""
    return _BRACKETED.sub(lambda found: "_" * len(found[0]), text)


def _split(text: str, separator: str) -> list[str]:
    ends = [at for at, character in enumerate(_masked(text)) if character == separator]
    return [text[start + 1 : end] for start, end in pairwise([-1, *ends, len(text)])]


def _without_thousands_marks(samples: list[dict[str, str]]) -> None:
    """1,291 becomes 1291, unless another value of its key has a decimal comma. A covariate would take it for 1.291."""
    for key in {key for sample in samples for key, value in sample.items() if _GROUPED.fullmatch(value)}:
        with_commas = [sample for sample in samples if "," in sample.get(key, "")]
        if all(_GROUPED.fullmatch(sample[key]) for sample in with_commas):
            for sample in with_commas:
                sample[key] = sample[key].replace(",", "")


def _without_codes(samples: list[dict[str, str]]) -> list[str]:
    """Remove values such as -999, and say how often."""
    notes = []
    for key in sorted({key for sample in samples for key, value in sample.items() if value.startswith("-")}):
        if codes := coded_texts(sample[key] for sample in samples if key in sample):
            coded = [sample for sample in samples if sample.get(key) in codes]
            for sample in coded:
                del sample[key]
            notes.append(unknown_note(key, codes, len(coded)))
    return notes


def _prose_keys(samples: Iterable[dict[str, str]]) -> frozenset[str]:
    """Sentences that end in a colon: several long keys with one last word, of which no sample has two."""
    families: dict[str, set[str]] = defaultdict(set)
    together: set[str] = set()
    for sample in samples:
        last_words = {key: key.split()[-1] for key in sample if key.count(" ") > 2}
        together.update(word for word, count in Counter(last_words.values()).items() if count > 1)
        for key, word in last_words.items():
            families[word].add(key)
    return frozenset(key for word, keys in families.items() if len(keys) > 1 and word not in together for key in keys)
