"""What a definition makes of its dataset: refused if it cannot be analysed, and otherwise summarised."""

from collections.abc import Iterable
from dataclasses import dataclass

from panelhouse.analysis.vocabulary import Normalisation, Scale, ValueKind
from panelhouse.display import Block, Shown, Table
from panelhouse.errors import WarehouseError, listed
from panelhouse.inputs.outcomes import Described, describe_outcome
from panelhouse.marts.exclusions import SampleExclusion
from panelhouse.marts.preview import Preview
from panelhouse.rows import column, records
from panelhouse.store import Connection, Store
from panelhouse.telling.phrases import first_few

MIN_PER_CLASS = 3
MAX_LEVELS = 50

_SCALES: dict[str, str] = {
    Scale.LOG2: "log2",
    Scale.FLOOR_LOG2: "log2 after raising values below 1 to 1",
    Scale.COUNTS: "log2 counts per million",
    Scale.NONE: "values as they are",
}
_NORMALISATIONS: dict[str, str] = {
    Normalisation.NONE: "Not normalised.",
    Normalisation.MEDIAN: "Normalised by each sample's median difference from the mean profile.",
    Normalisation.QUANTILE: "Normalised to common quantiles.",
    Normalisation.SIZE_FACTORS: "Normalised by size factors.",
}


@dataclass(frozen=True)
class CohortSummary(Shown):
    """Who is case, control or excluded, and why."""

    name: str
    n_cases: int
    n_controls: int
    n_excluded: int
    scale: str
    share_floored: float
    covariates: tuple[str, ...]
    groups: Table
    notes: tuple[str, ...]
    normalise: str = Normalisation.NONE
    has_one_class: bool = False
    """No sample that the filters keep has the other label, as opposed to lacking an age or values."""
    outcome: Described | None = None

    def require(self, cases: int | None, controls: int | None) -> None:
        """Refuse a cohort that is too small, or that has other counts than these.

        Parameters
        ----------
        cases
            The number of cases, or None for any.
        controls
            The number of controls, or None for any.

        Returns
        -------
        None
            A refusal is a `WarehouseError`.

        Examples
        --------
        >>> warehouse.describe("discovery", kind="cohort").require(24, 24)
        """
        counts = self.n_cases, self.n_controls
        if self.outcome and self.outcome.lack:
            raise WarehouseError(
                f"The cohort '{self.name}' would have {self.outcome.counts}. {self.outcome.lack}\n\n{self.groups}"
            )
        if not self.outcome and (max(counts) if self.has_one_class else min(counts)) < MIN_PER_CLASS:
            raise WarehouseError(
                f"The cohort '{self.name}' would have {self.n_cases} cases and {self.n_controls} controls, "
                f"and needs at least {MIN_PER_CLASS} of each. Widen --case, --control or --where; "
                f"--no-adjust keeps samples that lack age or sex.\n\n{self.groups}"
            )
        if cases not in (None, self.n_cases) or controls not in (None, self.n_controls):
            raise WarehouseError(
                f"The cohort '{self.name}' has {self.n_cases} cases and {self.n_controls} controls, but "
                f"{'any number of' if cases is None else cases} cases and "
                f"{'any number of' if controls is None else controls} controls were expected. "
                f"Check the labels, or correct the expected counts.\n\n{self.groups}"
            )

    def blocks(self) -> Iterable[Block]:
        counts = self.outcome.counts if self.outcome else f"{self.n_cases} cases, {self.n_controls} controls"
        yield f"Cohort {self.name}: {counts}, {self.n_excluded} excluded."
        if self.has_one_class:
            rate = "sensitivity" if self.n_cases else "specificity"
            yield f"It has one class only. 'validate --on' gives a panel's {rate} in it; nothing can be selected on it."
        yield self.groups
        scale = _SCALES[self.scale]
        if self.share_floored > 0:
            scale += f"; {100 * self.share_floored:.2g}% of the values were raised to a floor"
        corrected = f"Corrected for {', '.join(self.covariates)}." if self.covariates else "Not corrected."
        yield "\n".join([f"Scale: {scale}. {_NORMALISATIONS[self.normalise]}", corrected, *self.notes])


def describe_cohort(store: Store, cohort: str) -> CohortSummary:
    with store.reading() as connection:
        return summarise(connection, Preview(connection, cohort), cohort, [])


def check_labels(connection: Connection, preview: Preview, cohort: str) -> None:
    """Refuse a pattern that matches nothing, and a sample that is both case and control."""
    attributes = preview.table("int_cohort_attributes")
    unmatched = records(
        connection,
        f"""select purpose, key, pattern from {preview.table("stg_cohort_rules")} as rules
        where comparison in ('=', '!=') and not exists (
            from {attributes} as attributes
            where attributes.key = rules.key and {preview.macro("matches")("attributes.value", "rules.pattern")}
        ) order by all""",
    )
    for rule in unmatched:
        present = f"select value from {attributes} where key = ? and value is not null group by 1 order by -count(*), 1"
        raise WarehouseError(
            f"The {rule['purpose']} value '{rule['pattern']}' matches no sample of '{cohort}'. "
            f"The values of '{rule['key']}' are: {listed(column(connection, present, rule['key']))}. "
            "Use one of them, or * for any run of characters."
        )
    both = records(
        connection,
        f"""select sample_id, label from {preview.table("int_sample_labels")}
        where matches_case and matches_control and failed_filter is null order by 1""",
    )
    if both:
        raise WarehouseError(
            f"{listed(row['sample_id'] for row in both)} would be both case and control: the label "
            f"'{both[0]['label']}' matches --case and --control. Make the patterns narrower."
        )


def check_normalisation(connection: Connection, preview: Preview) -> None:
    """Refuse size factors without counts, and a shift of values that are no logarithms."""
    for found in records(connection, f"from {preview.table('cohort_scales')}"):
        if found["normalise"] == Normalisation.SIZE_FACTORS and found["scale"] != Scale.COUNTS:
            raise WarehouseError(
                f"Size factors are for read counts, and the scale of '{found['cohort']}' is {found['scale']}. "
                "Give --scale counts, or --normalise median."
            )
        is_linear = found["scale"] == Scale.NONE and found["value_kind"] != ValueKind.LOGARITHMS
        if found["normalise"] == Normalisation.MEDIAN and is_linear:
            raise WarehouseError(
                f"--normalise median shifts logarithms, and the values of '{found['cohort']}' do not look like any. "
                "Give --scale log2, or --normalise quantile or none."
            )


def summarise(connection: Connection, preview: Preview, cohort: str, notes: list[str]) -> CohortSummary:
    samples = preview.table("samples")
    included = f"(from {samples} where exclusion_code is null)"
    [(n_cases, n_controls, n_excluded)] = connection.execute(
        f"""select count(*) filter (exclusion_code is null and is_case),
        count(*) filter (exclusion_code is null and not is_case), count(exclusion_code) from {samples}"""
    ).fetchall()
    scales = connection.sql(f"select scale, share_floored, normalise from {preview.table('cohort_scales')}").fetchall()
    scale, floored, normalise = scales[0] if scales else (Scale.NONE, 0.0, Normalisation.NONE)
    labelled = f"select count(distinct is_case) from {samples} where exclusion_code is distinct from ?"
    [n_classes] = column(connection, labelled, SampleExclusion.FILTERED_OUT)
    levels = connection.execute(
        f"""select covariate, count(distinct level) from {preview.table("sample_covariates")}
        where sample_id in (select sample_id from {included}) group by 1 order by 1"""
    ).fetchall()
    [n_included] = column(connection, f"select count(*) from {included}")
    for covariate, n_levels in levels:
        if n_levels > max(2, min(MAX_LEVELS, n_included // 3)):
            raise WarehouseError(
                f"The covariate '{covariate}' has {n_levels} different texts among {n_included} samples, "
                "too many to correct for. If it is a number, mend the cells that are not with --overrides."
            )
    far_off = column(
        connection,
        f"""select sample_id || ' (' || round(age, 1) || ')' from {included}
        qualify age not between
            quantile_cont(age, 0.25) over () - 3 * greatest(mad(age) over (), 5)
            and quantile_cont(age, 0.75) over () + 3 * greatest(mad(age) over (), 5)""",
    )
    if far_off:
        notes = [
            *notes,
            f"Kept, with an age far from the rest: {first_few(far_off, 6)}. --overrides can correct it.",
        ]
    covariates = tuple(covariate for covariate, _ in levels)
    outcome = describe_outcome(connection, preview)
    return CohortSummary(
        cohort,
        n_cases,
        n_controls,
        n_excluded,
        scale,
        floored or 0.0,
        covariates,
        _groups(connection, samples),
        tuple(notes),
        normalise,
        has_one_class=n_classes == 1 and not outcome,
        outcome=outcome,
    )


def _groups(connection: Connection, samples: str) -> Table:
    def some(name: str, count: int) -> str:
        return (
            f"array_to_string(list_sort(list(distinct {name}))[:{count}], ', ') "
            f"|| if(count(distinct {name}) > {count}, ', ...', '')"
        )

    return Table.of(
        connection.execute(
            f"""select
                case
                    when exclusion_code is not null then 'excluded'
                    when time is not null then if(is_case, 'event', 'censored')
                    when is_case is not null then if(is_case, 'case', 'control')
                    else coalesce(class_name, 'included')
                end as role,
                count(*) as n, {some("label", 3)} as label, exclusion_reason as why,
                {some("sample_id", 4)} as samples
            from {samples} group by role, why order by role = 'excluded', role, why"""
        )
    )
