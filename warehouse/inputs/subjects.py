"""Finding the attribute that names each sample's person, where `define` is not told."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from panelhouse.errors import WarehouseError, listed
from panelhouse.marts.preview import Preview
from panelhouse.store import Connection

NO_SUBJECT = "none"

_WHOSE = r"(?:(?:study|host|unique|original|anonymi[sz]ed|submitted|gap|bcr|dbgap|blood|tissue|brain) ?)?"
_PERSON = r"(?:subject|subj|patient|donor|participant|individual|person|proband|volunteer|animal|mouse|rat)"
_ID = r"(?:id|uid|uuid|identifier|no|nr|num|number|code|barcode|name|alias)"
_SUBJECT_KEY = rf"{_WHOSE}(?:{_PERSON}s?(?: ?{_ID})*|(?:pt|pat|sub|usubj|indiv|case|child|infant|host) ?id)"
_FEWEST_PEOPLE = 4
_MOST_WITH_TWO_SEXES = 0.2

BySample = dict[str, str]
"""The known values of one key, by sample."""


def find_subject(
    connection: Connection, preview: Preview, dataset: str, *, label_key: str, needs_repeats: bool
) -> tuple[str | None, list[str]]:
    """The key to adopt, and what to say of it. Refuses where only the user can know.

    Repeats count anywhere in the dataset, since two cohorts of one dataset can share people.
    """
    facts = connection.execute(f"select sample_id, label, sex from {preview.table('int_sample_facts')}").fetchall()
    labels = {sample: label for sample, label, _ in facts if label}
    sexes = {sample: sex for sample, _, sex in facts if sex}
    found: dict[frozenset[frozenset[str]], tuple[str, BySample]] = {}
    for key, column in _named_like_people(connection, preview, dataset).items():
        people = _people(column)
        has_repeats = len(people) < len(column)
        if key != label_key and not _restates(column, labels) and (has_repeats or not needs_repeats):
            found.setdefault(people, (key, column))
    if not found:
        return None, []
    if len(found) > 1:
        rivals = listed(f"'{key}' ({len(people)} values)" for people, (key, _) in found.items())
        raise WarehouseError(
            f"{dataset} has several attributes that could name the person: {rivals}. "
            "Choose with --subject KEY, or give --subject none if each sample is another person."
        )
    [(people, (key, column))] = found.items()
    _require_people(dataset, key, column, sexes)
    return key, [
        f"'{key}' names the person: {len(column):,} samples come from {len(people):,} people, and each person's "
        "stay in one fold. --subject none declines."
    ]


def _named_like_people(connection: Connection, preview: Preview, dataset: str) -> dict[str, BySample]:
    """Among the attributes, the overrides, and columns of whole numbers that were loaded as features."""
    known = preview.macro("unless_unknown")(preview.macro("tidy_text")("value"))
    features = f"from ph_raw.dataset_features where dataset = $1 and {_names_people('feature_id')}"
    sources = [
        "select 2 as precedence, key, sample_id, value from sample_attributes where dataset = $1",
        f"select 3, key, sample_id, value from {preview.table('stg_cohort_overrides')}",
    ]
    # A query that names the values reads them all, so it is made only if a feature's name fits.
    if connection.execute(f"select feature_id {features}", [dataset]).fetchall():
        sources.append(
            f"""select 1, lower(feature_id), sample_id, measured[sample_position]::varchar
            from ({features} and list_bool_and([cell = round(cell) for cell in measured]))
            join ph_raw.dataset_samples using (dataset)"""
        )
    rows: list[Any] = connection.execute(
        f"""select key, sample_id, lower({known}) from ({" union all ".join(sources)})
        where {_names_people("key")} order by key, precedence""",
        [dataset],
    ).fetchall()
    columns: dict[str, BySample] = defaultdict(dict)
    for key, sample, value in rows:
        columns[key][sample] = value
    return {key: {sample: value for sample, value in column.items() if value} for key, column in columns.items()}


def _names_people(key: str) -> str:
    """The SQL condition that the column `key` is named as a person's id is."""
    return rf"regexp_full_match(trim(regexp_replace(lower({key}), '[^\pL\pN]+', ' ', 'g')), '{_SUBJECT_KEY}')"


def _people(column: BySample) -> frozenset[frozenset[str]]:
    """The samples of each person, so that two spellings of the same ids are no rivals."""
    samples = defaultdict(set)
    for sample, person in column.items():
        samples[person].add(sample)
    return frozenset(map(frozenset, samples.values()))


def _restates(column: BySample, labels: Mapping[str, str]) -> bool:
    """As 'patient: yes' does. Labels that are titles determine every column, so it takes a few values too."""
    pairs = {(labels.get(sample), value) for sample, value in column.items()}
    follows_label = len(pairs) == len({label for label, _ in pairs})
    n_values = len(set(column.values()))
    is_one_to_one = n_values == len(pairs) < len(column) / 2
    return n_values < 2 or (follows_label and (n_values < _FEWEST_PEOPLE or is_one_to_one))


def _require_people(dataset: str, key: str, column: BySample, sexes: Mapping[str, str]) -> None:
    counts = Counter(column.values())
    repeated = [person for person, count in counts.items() if count > 1]
    with_sex = {(person, sexes[sample]) for sample, person in column.items() if sample in sexes}
    with_both = [person for person in repeated if {(person, "female"), (person, "male")} <= with_sex]
    if len(counts) < _FEWEST_PEOPLE:
        doubt = f"it has only the values {listed(sorted(counts))}"
    elif len(with_both) > _MOST_WITH_TWO_SEXES * len(repeated):
        doubt = f"{len(with_both)} of its values have both sexes, such as {with_both[0]}"
    else:
        return
    raise WarehouseError(
        f"In {dataset}, '{key}' may name the person, but {doubt}. Give --subject '{key}' if it does, "
        "or --subject none if each sample is another person."
    )
