import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from panelhouse import Warehouse
from panelhouse.analysis.steps.pipeline import fit_pipeline
from panelhouse.marts import fitted_features, relations
from panelhouse.marts.arrays import read_cohort
from panelhouse.marts.builds import reading_marts, update_marts
from panelhouse.marts.shipped import PROJECT
from tests.warehouse.synthetic import GENES, LABELS, cohort_frame, rows


def test_the_correction_agrees_with_statsmodels(built):
    frame = cohort_frame(1, prefix="f")[:48]
    design = np.column_stack([frame.age, frame.sex == "M"]).astype(float)
    design -= design.mean(axis=0)
    fit = sm.RLM(np.log2(frame.TNF.to_numpy()), sm.add_constant(design)).fit()
    query = (
        "select corrected_value from gene_expression where cohort = 'first' and gene_symbol = 'TNF' order by sample_id"
    )
    np.testing.assert_allclose(built.sql(query).corrected_value, fit.params[0] + fit.resid, atol=1e-3)
    slopes = dict(
        rows(
            built, "select term, coefficient from correction_coefficients where cohort = 'first' and feature_id = 'TNF'"
        )
    )
    assert slopes == pytest.approx(dict(zip(["intercept", "age", "sex=male"], fit.params, strict=True)), abs=1e-3)


def test_sql_and_the_analysis_layer_see_the_same_values_on_every_scale(built, monkeypatch):
    monkeypatch.setattr(fitted_features, "_SAMPLES_PER_PART", 20)
    monkeypatch.setattr(fitted_features, "_VALUES_PER_BLOCK", 300)
    monkeypatch.setattr(relations, "_VALUES_PER_BATCH", 300)
    generator = np.random.default_rng(0)
    frame = cohort_frame(3)
    frame[GENES] = frame[GENES].mask(generator.random((54, 12)) < 0.05, 0.0).mask(generator.random((54, 12)) < 0.05)
    frame["IL3"] /= 1000
    frame.loc[:47, "CR1"] = np.nan
    counts = pd.DataFrame(generator.poisson(generator.lognormal(2, 2.5, 250), (54, 250))).add_prefix("G")
    built.load_table(frame, name="gappy")
    built.load_table(pd.concat([frame.drop(columns=GENES), counts], axis=1), name="reads")
    cohorts = {"log2": {"adjust": False}, "floor-log2": {"reference": "zero"}, "none": {"covariates": ["site", "EGF"]}}
    for scale, options in cohorts.items():
        built.define(scale, dataset="gappy", scale=scale, **LABELS, **options)
    assert built.define("counts", dataset="reads", **LABELS).scale == "counts"
    for name in [*cohorts, "counts"]:
        with reading_marts(built) as connection:
            stored = read_cohort(connection, name)
        cohort = stored.included
        expected = fit_pipeline(cohort, recipe=stored.recipe)[0].with_gaps(cohort)
        mart = built.sql("from expression where cohort = ?", [name])
        wide = mart.pivot(index="sample_id", columns="feature_id", values="corrected_value")
        np.testing.assert_allclose(wide.loc[cohort.sample_ids, cohort.feature_ids], expected, atol=1e-9)
        assert ("EGF" in cohort.feature_ids) == (name in ("log2", "floor-log2"))


def test_included_samples_are_read_feature_by_feature_and_not_copied(built):
    frame = cohort_frame(3).sample(frac=1, random_state=0)
    frame["age"] = frame.age.mask(np.arange(54) % 9 == 0)
    built.load_table(frame, name="mixed")
    built.define("mixed", **LABELS)
    with reading_marts(built) as connection:
        stored = read_cohort(connection, "mixed")
    assert stored.included.values is stored.included_values
    assert stored.included.values.T.flags.c_contiguous
    assert len(stored.included) < stored.is_labelled.sum() < len(stored.whole)
    logarithms = np.log2(frame.set_index("sample_id")[GENES])
    for cohort in (stored.included, stored.whole, stored.measured(stored.is_labelled)):
        np.testing.assert_allclose(cohort.values, logarithms.loc[cohort.sample_ids, cohort.feature_ids])


@pytest.mark.parametrize("update", [update_marts, lambda built: built.dbt("run", "-q", "-s", "+pool_genes")])
def test_a_users_table_with_a_marts_name_is_renamed_and_not_replaced(built, monkeypatch, update):
    own = """drop view pool_genes; create table "Pool_Genes" as select 1 as a; comment on table pool_genes is 'Mine';
        drop view network_edges; create view network_edges as select 2 as a; create table score_samples as select 3"""
    built.sql(own, write=True)
    said = []
    monkeypatch.setattr(built.terminal, "say", said.append)
    update(built)
    assert rows(built, "from pool_genes_own_1, network_edges_own_1, score_samples") == [(1, 2, 3)]
    assert rows(built, "select gene_symbol from pool_genes") == []
    assert sum("_own_1" in message for message in said) == 2


def test_a_redefined_cohort_is_the_only_one_rebuilt(built):
    built.sql("update corrections set intercept = -1 where cohort = 'second'", write=True)
    assert built.build() == []
    built.define("first", **LABELS, where="site=north")
    assert built.build() == ["first"]
    assert rows(built, "select distinct intercept from corrections where cohort = 'second'") == [(-1,)]
    assert rows(built, "select count(distinct sample_id) from expression where cohort = 'first'") == [(24,)]


def test_models_run_out_of_order_store_nothing_wrong(built):
    built.define("third", dataset="first", **LABELS)
    built.dbt("run", "--quiet", "--select", "cohort_scales", "corrections", "cohort_summaries")
    query = "select sample_id, feature_id, corrected_value from expression where cohort = ? order by all"
    pd.testing.assert_frame_equal(built.sql(query, ["third"]), built.sql(query, ["first"]))


def test_plain_dbt_passes_its_tests_and_touches_neither_results_nor_the_package(built, tmp_path):
    built.select("first", name="p", nested=False)
    results, files = rows(built, "from metrics"), set(PROJECT.rglob("*"))
    home = {"HOME": str(tmp_path), "PANELHOUSE_DB": str(built.path)}
    folders = ["--project-dir", PROJECT, "--profiles-dir", PROJECT]
    command = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", "build", "--full-refresh", *folders]
    done = subprocess.run(command, env=os.environ | home, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "ERROR=0" in done.stdout
    assert "Deprecat" not in done.stdout
    assert rows(built, "from metrics") == results
    assert {path for path in set(PROJECT.rglob("*")) - files if "__pycache__" not in path.parts} == set()


def test_panel_scores_has_folds_and_left_out_strata(built):
    built.select("first", name="p", nested=False, leave_out_strata=True)
    built.validate("p", protocols="kfold")
    estimates = "select stratum, value from metrics where (metric, classifier) = ('auc', 'auto') and protocol = ?"
    left_out, [(_, kfold)] = dict(rows(built, estimates, "transfer")), rows(built, estimates, "kfold")
    assert set(left_out) == {"north", "south"}
    found = rows(built, "select kfold, left_out_strata, left_out, transfer from panel_scores where metric = 'auc'")
    assert found == [(kfold, left_out, pytest.approx(np.mean(list(left_out.values()))), None)]


def test_every_table_and_column_is_described(built):
    for catalogue in ("duckdb_tables()", "duckdb_views()", "duckdb_columns()"):
        ours = "not internal and schema_name != 'ph_attributes'"  # whose columns are the user's
        assert rows(built, f"from {catalogue} where {ours} and coalesce(comment, '') = ''") == []


@pytest.mark.parametrize("name", ["main.duckdb", "caf\u00e9 {{ 1 }} it's.v2.duckdb"])
def test_a_renamed_file_still_answers_and_builds(built, tmp_path, name):
    moved = Warehouse(shutil.move(built.path, tmp_path / name), quiet=True)
    moved.define("third", dataset="first", **LABELS)
    moved.dbt("run", "--quiet", "--select", "int_samples")
    assert moved.sql("select count(*) as n from gene_expression").n[0] == 3 * 48 * len(GENES)
