"""What `define` previews is what is then built."""

import duckdb
import numpy as np
import pytest

from panelhouse.marts import settings
from panelhouse.marts.builds import reading_marts
from panelhouse.marts.preview import Preview
from panelhouse.marts.shipped import model_files
from tests.warehouse.synthetic import LABELS, cohort_frame


def test_a_preview_equals_the_build(built):
    frame = cohort_frame(3).astype({"age": object})
    frame.loc[:3, "age"] = ["71 y 6 m", ">90", "old", None]
    frame.loc[4:6, "sex"] = ["woman", "?", "both"]
    frame.loc[7, "diagnosis"] = None
    frame.loc[8, "APOE":] = np.nan
    frame.loc[9, "CLU"] = 0.0
    built.load_table(frame, name="untidy")
    built.define("untidy", **LABELS, covariates=["site", "EGF"], stratum="site", stratum_names="N=nor*")
    built.define("north", dataset="untidy", **LABELS, where="site=north", adjust=False, scale="floor-log2")
    with reading_marts(built) as connection:
        for cohort in ("untidy", "north"):
            preview = Preview(connection, cohort)
            for model in ("samples", "sample_covariates", "cohort_scales"):
                preview.table(model)
            made = connection.sql("select table_name from duckdb_tables() where temporary").fetchall()
            stored = "select table_name, table_schema from information_schema.tables"
            schemas = dict(connection.sql(stored).fetchall())
            models = {name.removeprefix("preview_") for (name,) in made} & set(schemas)
            assert {"samples", "int_sample_facts", "int_cohort_attributes", "int_cohort_features"} <= models
            for model in models:
                ours = connection.sql(f"from {preview.table(model)} order by all")
                theirs = connection.sql(f"from {schemas[model]}.{model} where cohort = '{cohort}' order by all")
                assert (ours.columns, ours.types) == (theirs.columns, theirs.types), model
                assert ours.fetchall() == theirs.fetchall(), model


@pytest.mark.parametrize(
    "query",
    [
        "{{ config(materialized='table', tags=['x']) }} select 'c' as cohort, 7 as n",
        "{{ config({'enabled': true}) }} select 'c' as cohort, {{ var('absent', 7) }} as n",
        "select 'c' as cohort, {{ var('declared') }} as n",
        "select 'c' as cohort, {{ env_var('PANELHOUSE_ABSENT', '7') }} as n -- a last comment",
        "select 'c' as cohort, 7 as n {% if is_incremental() %} from {{ this }} {% endif %}",
    ],
)
def test_a_model_may_use_what_dbt_models_usually_do(query, tmp_path, monkeypatch):
    (tmp_path / "dbt_project.yml").write_text("vars: {declared: 7}")
    (tmp_path / "mine.sql").write_text(query)
    monkeypatch.setattr(settings, "PROJECT", tmp_path)
    monkeypatch.setitem(model_files(), "mine", tmp_path / "mine.sql")
    with duckdb.connect() as connection:
        assert connection.sql(f"select n from {Preview(connection, 'c').table('mine')}").fetchall() == [(7,)]
