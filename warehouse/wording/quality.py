"""The sentences of `qc`."""

from panelhouse.analysis.errors import joined
from panelhouse.analysis.quality.attributes import Inseparable
from panelhouse.analysis.quality.review import LEAST_SHARE, Followed, Gaps, NothingFollowed, Outliers
from panelhouse.analysis.quality.sex import SexChecked
from panelhouse.errors import listed
from panelhouse.wording.sentences import word


@word.register
def _followed(note: Followed) -> str:
    subject = f"The outcome, '{note.attribute}'," if note.is_outcome else f"'{note.attribute}'"
    share = f"{note.share:.0%} of principal component {note.component}"
    if not note.is_first:
        return f"{subject} explains {share}."
    said = f"{subject} is the largest known source of variation. It explains {share}"
    said += f", which holds {note.of_variance:.0%} of the variance"
    if note.is_outcome or note.by_outcome is None:
        return f"{said}."
    return f"{said}; the outcome explains {note.by_outcome:.0%}."


@word.register
def _nothing_followed(note: NothingFollowed) -> str:
    return f"No attribute clearly explains {LEAST_SHARE:.0%} of any of the first {note.n_components} components."


@word.register
def _gaps(note: Gaps) -> str:
    said = "No value is missing."
    if note.share:
        by_group = joined(f"{share:.1%} in {name}" for name, share in note.by_group)
        said = f"{note.share:.1%} of the values are missing: {by_group}."
    if note.n_set_aside:
        said += f" {note.n_set_aside:,} of {note.n_features:,} features are set aside as constant or too sparse."
    return said


@word.register
def _outliers(note: Outliers) -> str:
    if not note.samples:
        return "No sample was found to be an outlier."
    return f"Far from their class, or with many more gaps: {listed(note.samples)}."


@word.register
def _sex(note: SexChecked) -> str:
    if not note.n_measured:
        return "Sex is not checked: no feature is mapped to XIST or a Y gene."
    if not note.is_recorded:
        return "Sex is not checked: that needs three samples recorded as female and three as male."
    if not note.genes:
        return "Sex is not checked: the assay's sex markers do not tell the recorded sexes apart."
    if not note.mismatched:
        return f"The recorded sex agrees with {joined(note.genes)}."
    return f"The recorded sex disagrees with {joined(note.genes)} in {listed(note.mismatched)}: a sign of a swap."


@word.register
def _inseparable(note: Inseparable) -> str:
    return (
        f"'{note.attribute}' all but gives the outcome away, so no adjustment can tell their effects apart. "
        "Only samples that were measured together can show a marker."
    )
