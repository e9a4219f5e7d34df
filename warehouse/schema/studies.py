"""Studies: what each covers, its published figures, and what lets it be run again."""

from panelhouse.schema.declaration import INTEGER, NUMBER, TEXT, TEXTS, Parent, result, table

_STUDY = TEXT, "Name of the study."
_MADE = {
    "kind": (TEXT, "dataset, gene list, network, gene table, cohort, pool or panel."),
    "name": (TEXT, "Its name."),
    "checksum": (TEXT, "Its own content at the time, apart from what it is made from."),
}

result(
    "studies",
    "One row per study that has run to its end.",
    latest_by="study",
    study=_STUDY,
    title=(TEXT, "The title that its file gives, or else its name."),
    description=(TEXT, "The description that its file gives."),
    definition=(TEXT, "The text of its file."),
    skipped=(TEXTS, "The optional steps that could not run, each with the reason."),
)
detail = Parent("studies", carried="study").detail

detail(
    "study_members",
    "One row per study and cohort or panel that it makes or uses.",
    kind=(TEXT, "cohort or panel."),
    name=(TEXT, "Its name."),
)
detail(
    "published_figures",
    "One row per study and published figure, in the order of its file, with ours beside it.",
    position=(INTEGER, "The figure's place in the study, from 1."),
    source=(TEXT, "Where it was published, such as a paper's table."),
    figure=(TEXT, "What it measures."),
    published=(NUMBER, "The published value."),
    measured=(NUMBER, "Our value; null if nothing was measured."),
    note=(TEXT, "Why the two can differ."),
    query=(TEXT, "The SQL that gave our value, alone or in a row with its label."),
)
table(
    "ph_raw.study_claims",
    "One row per thing that a study has written. It may replace the thing until someone else changes it.",
    study=_STUDY,
    **_MADE,
)
table(
    "ph_raw.finished_steps",
    "One row per thing that a study's load or definition gave. The step is skipped while the thing stays so.",
    fingerprint=(TEXT, "SHA-256 of the step's arguments, files and inputs."),
    **_MADE,
)
