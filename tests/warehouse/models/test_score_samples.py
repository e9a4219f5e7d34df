"""`score_samples` and `predict` read the same file, as it is, and must answer or refuse alike."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.warehouse.models.synthetic import MARKERS, count_frame, log_frame, untidy_frame

pytestmark = pytest.mark.xdist_group("models")

NEW = {"linear": untidy_frame, "paper": untidy_frame, "logs": log_frame, "counts": count_frame}
ROUNDS = int(os.environ.get("PANELHOUSE_ROUNDS", "1"))
IN_SQL = """with cells as (
        from read_csv(?, all_varchar = true, header = true)
        unpivot include nulls (value for name in (columns(* exclude sample_id)))
    )
    from score_samples(?, 'cells') where classifier = ?"""


def _in_some_cells(frame, generator, columns, texts):
    frame = frame.astype(dict.fromkeys(columns, object))
    for column in columns:
        frame.loc[frame.index[generator.integers(len(frame))], column] = generator.choice(texts)
    return frame


def _measured(frame):
    return list(frame.loc[:, "APOE":])


def sexes_in_other_words(frame, generator):
    words = {"F": ["F", "f", "Female", "W", "woman", "unknown"], "M": ["M", "MALE", " man ", "2", ""]}
    return frame.assign(sex=[generator.choice(words[sex]) for sex in frame.sex])


def ages_in_other_words(frame, generator):
    return _in_some_cells(frame, generator, ["age"] * 5, ["71 y 6 m", "60-69", "90+", "70,5", "old", "999", "n/a"])


def other_headers(frame, generator):
    age = generator.choice(["Age (years)", "Age at visit", "age_months", "age at onset"])
    return frame.rename(columns={"sex": "Gender", "age": age, "site": "SITE", "CLU": "Clu"})


def absent_covariate(frame, generator):
    return frame.drop(columns=generator.choice(["age", "sex", "site"]))


def covariate_in_other_unit(frame, generator):
    return frame.assign(bmi=generator.choice([25, 2500], len(frame)))


def gaps(frame, generator):
    return _in_some_cells(frame, generator, MARKERS, ["", "NA", "n/a", "#N/A", "-", "NaN"])


def below_detection(frame, generator):
    return _in_some_cells(frame, generator, MARKERS[:2], ["<LOD", "n.d.", "< 0.5", "0"])


def stray_text(frame, generator):
    return _in_some_cells(frame, generator, ["TNF"], ["high", "see note"])


def absent_marker(frame, generator):
    return frame.drop(columns="TNF") if generator.random() < 0.5 else frame.assign(TNF=np.nan)


def markers_alone(frame, generator):
    return frame[["sample_id", *MARKERS]]


def read_counters(frame, generator):
    return frame.assign(N_unmapped=generator.integers(10**5, 10**6, len(frame)))


def decimal_commas(frame, generator):
    return frame.assign(**{name: frame[name].map("{:.2f}".format).str.replace(".", ",") for name in _measured(frame)})


def other_unit(frame, generator):
    changed = MARKERS[: generator.integers(1, 4)]
    return frame.assign(**frame[changed] * generator.choice([0.001, 0.1, 3, 12, 30, 1000]))


def one_sample_in_other_unit(frame, generator):
    factors = np.where(np.arange(len(frame)) == 0, generator.choice([0.001, 1000]), 1)
    return frame.assign(**frame[MARKERS].mul(factors, axis=0))


def other_logarithm(frame, generator):
    values = frame[_measured(frame)]
    return frame.assign(**(np.log2(values + 1) if values.max(axis=None) > 40 else 2**values))


CHANGES = [
    sexes_in_other_words,
    ages_in_other_words,
    other_headers,
    absent_covariate,
    covariate_in_other_unit,
    gaps,
    below_detection,
    stray_text,
    absent_marker,
    markers_alone,
    read_counters,
    decimal_commas,
    other_unit,
    one_sample_in_other_unit,
    other_logarithm,
]


@pytest.mark.parametrize(
    ("panel", "classifier"),
    [
        ("linear", "auto"),
        pytest.param("paper", "SVM", marks=pytest.mark.slow),
        pytest.param("logs", "SMO", marks=pytest.mark.slow),
        pytest.param("counts", "Logistic", marks=pytest.mark.slow),
    ],
)
def test_sql_answers_and_refuses_as_predict_does(trained, nowhere, tmp_path, panel, classifier):
    model = trained.export(panel, output=tmp_path / "model.json", classifier=classifier).path
    generator, file = np.random.default_rng(list(panel.encode())), tmp_path / "new.csv"
    refused, differences = [], []
    for change in CHANGES * ROUNDS:
        frame = NEW[panel](2).sample(generator.choice([1, 2, 6, 30]), random_state=generator)
        change(frame, generator).to_csv(file, index=False)
        with trained.reading() as connection:
            found = connection.execute(IN_SQL, [str(file), panel, classifier]).df().set_index("sample_id")
        assert found.problem.isna().equals(found.score.notna())
        try:
            expected, why = nowhere.predict(model, file).frame.set_index("sample_id"), None
        except ValueError as error:
            expected, why = pd.DataFrame(index=frame.sample_id), error
        refused.append(why is not None)
        answers = ["score", "probability", "predicted_case"]
        ours, theirs = (each.reindex(frame.sample_id, columns=answers).astype(float) for each in (found, expected))
        if not np.allclose(ours, theirs, rtol=0, atol=1e-9, equal_nan=True):
            differences.append(f"{change.__name__} of {len(frame)}: predict says {why}, SQL {set(found.problem)}")
    assert not differences, "\n".join(differences)
    assert 0.1 < np.mean(refused) < 0.6


def test_sql_does_not_guess_whether_a_comma_groups_thousands(trained):
    query = """with cells (sample_id, name, value) as (
        values ('x', 'APOE', '1,050'), ('x', 'CLU', '850'), ('x', 'TNF', '520')
    ) from score_samples('linear', 'cells')"""
    [found] = trained.sql(query).itertuples()
    assert np.isnan(found.score)
    assert "write plain numbers" in found.problem


@pytest.mark.parametrize("client", ["", "PANELHOUSE_OLD_DUCKDB"])
def test_a_plain_client_scores_a_table_whatever_it_is_called_and_reads(trained, client):
    if client and client not in os.environ:
        pytest.skip(f"{client} names no folder with DuckDB 1.2")
    query = """with cells as (
        select sample_id, feature_id as name, value from measurements semi join samples using (sample_id)
        where dataset = 'linear_new' and exists (from models) and exists (from panels)
    ) select count(score) from score_samples('linear', 'cells')"""
    script = "import duckdb, sys; file = duckdb.connect(sys.argv[1], True); print(file.sql(sys.argv[2]).fetchall())"
    environment = os.environ | {"PYTHONPATH": os.environ.get(client, "")}
    command = [sys.executable, "-c", script, trained.path, query]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout.endswith("[(54,)]\n"), done.stderr  # after a progress bar, on a busy machine
