"""Schema `ph_history`: runs and what they read. Rows are only appended."""

from panelhouse.schema.declaration import BIGINT, INTEGER, MOMENT, NUMBER, RUN, TEXT, TEXTS, result, table

table(
    "ph_history.runs",
    "One row per execution of an analysis.",
    run_id=(INTEGER, "Counts up in the order in which runs were stored."),
    kind=(TEXT, "The command, such as select, validate or audit."),
    parameters=(TEXT, "Its arguments, as JSON."),
    seed=(BIGINT, "The seed of everything random in it."),
    started_at=(MOMENT, "When it started, in UTC."),
    seconds=(NUMBER, "How long it took."),
    versions=(TEXT, "The versions of the packages that computed it, as JSON."),
    messages=(TEXTS, "Its headlines and notes, as they were printed."),
    fingerprint=(
        TEXT,
        "SHA-256 of its kind, parameters, seed and inputs, by which a study skips what is done.",
    ),
)
table(
    "ph_history.run_inputs",
    "One row per run and input that its results depend on.",
    run_id=RUN,
    kind=(TEXT, "cohort, pool, panel, network, or gene names for the HGNC table."),
    name=(TEXT, "The input's name."),
    checksum=(TEXT, "Its checksum when the run read it."),
)
result(
    "run_notes",
    "One row per run and thing that it had to say.",
    latest_by="stored.run_id",
    position=(INTEGER, "Its place among the run's messages, from 1."),
    kind=(TEXT, "What it is about, such as nested_result or scales_differ."),
    details=(TEXT, "Its values, as JSON."),
    message=(TEXT, "The sentence that was printed."),
)
result(
    "run_steps",
    "One row per run, cohort that it trained on, and step that it fitted there. The methods text is made from it.",
    latest_by="stored.run_id",
    cohort=(TEXT, "The training cohort."),
    position=(INTEGER, "The step's place in the pipeline, from 1."),
    step=(TEXT, "The step's name, such as correct or impute."),
    sentence=(TEXT, "What it did."),
)
