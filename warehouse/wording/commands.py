"""The sentences of the commands' own notes."""

from collections.abc import Sequence

from panelhouse import notes
from panelhouse.errors import listed
from panelhouse.wording.estimates import with_caution, with_interval
from panelhouse.wording.sentences import word


@word.register
def _panel_on_cohort(note: notes.PanelOnCohort) -> str:
    return f"Panel {note.panel} on {note.cohort}."


@word.register
def _pool_not_corrected(note: notes.PoolNotCorrected) -> str:
    return f"Note: {note.cohort} is not corrected for {listed(note.covariates)}, as not all its cohorts are."


@word.register
def _scales_differ(note: notes.ScalesDiffer) -> str:
    return (
        f"Note: {note.cohort} has the scale {note.scale} and {note.other} has {note.other_scale}. If their "
        "files are in the same unit, define both with the same --scale."
    )


@word.register
def _shared_with_training(note: notes.SharedWithTraining) -> str:
    fate = "are kept, so the transfer is optimistic" if note.are_kept else "are left out of the transfer"
    return f"{note.n_samples} samples of {note.cohort} share a specimen or subject with training and {fate}."


@word.register
def _covariate_undeclared(note: notes.CovariateUndeclared) -> str:
    return f"Note: {note.cohort} has '{note.key}', but a transfer uses it only if defined as a --covariate."


@word.register
def _matched_by_gene(note: notes.MatchedByGene) -> str:
    return f"{note.feature} is matched by gene to {_mean_of(note.stand_ins)}."


@word.register
def _read_from(note: notes.ReadFrom) -> str:
    return f"{note.feature} is read from {_mean_of(note.stand_ins)}"


@word.register
def _unreadable(note: notes.Unreadable) -> str:
    return f"{note.sample_id}: {note.problem}"


@word.register
def _brightest_stands_in(note: notes.BrightestStandsIn) -> str:
    return f"{note.gene} has {note.n_features} features; {note.feature} has the highest median and stands for it."


@word.register
def _without_genes(note: notes.WithoutGenes) -> str:
    return f"Left out, because no gene is known for them: {listed(note.features)}."


@word.register
def _cliques_tie(note: notes.CliquesTie) -> str:
    return f"{note.n_cliques} cliques of {note.size} tie; core_cliques has them all."


@word.register
def _audited(note: notes.Audited) -> str:
    return f"Audited {' and '.join(note.cohorts)}. The table findings has what was found, if anything."


@word.register
def _among_signatures(note: notes.AmongSignatures) -> str:
    said = (
        f"{note.panel} makes {note.errors:.1f} errors in {note.n_samples} samples of {note.cohort}. "
        f"{note.n_signatures} random signatures of {note.size} make {note.mean_errors:.1f} on average "
        f"({note.fewest_errors:.1f} to {note.most_errors:.1f}); it ranks {note.rank} of {note.n_signatures + 1}."
    )
    return with_caution(said, note.is_optimistic)


@word.register
def _compared(note: notes.Compared) -> str:
    both = ", ".join(f"{panel} {auc:.3f}" for panel, auc in zip(note.panels, note.aucs, strict=True))
    said = (
        f"AUC on {note.cohort}: {both}. The difference is {with_interval(note.difference, 3)}; "
        f"DeLong's paired p = {note.p_value:.3g}."
    )
    return with_caution(said, note.is_optimistic)


@word.register
def _classifiers_differ(note: notes.ClassifiersDiffer) -> str:
    (panel, other), (own, theirs) = note.panels, note.classifiers
    return (
        f"Note: {panel} is scored by {own} and {other} by {theirs}, so the difference is not the markers' alone. "
        "--classifier gives both the same."
    )


@word.register
def _one_of_several(note: notes.OneOfSeveral) -> str:
    said = f"This is panel {note.place} of {note.n_panels} tried on {note.cohort}."
    if note.corrected is None:
        return f"{said} The best of several looks better than it is."
    return (
        f"{said} The best is {note.best}, with AUC {note.apparent:.2f}; allowing for that choice, "
        f"{with_interval(note.corrected)}."
    )


def _mean_of(features: Sequence[str]) -> str:
    return features[0] if len(features) == 1 else f"the mean of {', '.join(features)}"
