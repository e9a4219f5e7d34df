import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from panelhouse import WarehouseError
from panelhouse.analysis import PanelClassifier
from panelhouse.analysis.estimates import batches
from tests.warehouse.synthetic import GENES, LABELS, OF_PANELS, PLANTED, cohort_frame, rows


def optimism(outcome):
    return {estimate.protocol: estimate.is_optimistic for estimate in outcome.estimates}


def test_a_transfer_equals_scikit_learns_svm(built):
    built.define("plain", dataset="first", **LABELS, adjust=False)
    built.panel_add("p", PLANTED, cohort="plain", classifier="SVM")
    outcome = built.validate("p", on="second", splits=30, train_per_class=10, prevalence=0.1)
    train, test = (np.log2(cohort_frame(seed)[PLANTED][:48].to_numpy()) for seed in (1, 2))
    is_case, mean, sd = np.arange(48) < 24, train.mean(axis=0), train.std(axis=0, ddof=1)
    expected = SVC(gamma=0.5, tol=1e-8).fit((train - mean) / sd, is_case).decision_function((test - mean) / sd)
    predictions = built.predictions("p")
    np.testing.assert_allclose(predictions[predictions.protocol == "transfer"].score, expected, atol=1e-3)
    assert outcome.estimates[0].metrics["auc"].value == pytest.approx(roc_auc_score(is_case, expected))
    assert (predictions.protocol == "holdout").sum() == 30 * 28
    assert [e.stratum for e in outcome.estimates if e.protocol == "loocv"] == [None, "north", "south"]
    assert rows(built, "select diagnosis, n_samples from other_diagnoses") == [("PD", 6)]
    assert rows(built, "select count(*) > 2 from roc_points where protocol = 'transfer'") == [(True,)]
    points = "select count(*) from operating_points where (protocol, classifier) = ('transfer', 'SVM')"
    assert rows(built, points) == [(3,)]
    assert rows(built, "select transfer from panel_scores where metric = 'auc'") == [
        (outcome.estimates[0].metrics["auc"].value,)
    ]


def test_optimism_follows_the_samples_that_chose_a_panel_or_its_ancestor(built):
    built.panel_add("parent", ["APOE", "CLU", "EGF"], cohort="first", selected_on="first")
    built.panel_drop("parent", "egf", name="child")
    built.panel_add("outside", PLANTED, cohort="first")
    built.define("north", dataset="first", **LABELS, where="site=north")
    assert optimism(built.validate("child", splits=5)) == {"loocv": True, "holdout": True}
    assert optimism(built.validate("child", on="north", splits=5)) == {"loocv": True, "holdout": True}
    assert not any(optimism(built.validate("child", on="second", splits=5)).values())
    assert not any(optimism(built.validate("outside", splits=5)).values())
    assert "optimistic" in str(built.panel("child"))
    with pytest.raises(WarehouseError, match="none is left to predict"):
        built.validate("child", on="north", protocols="transfer")


def test_specimens_deposited_twice_are_left_out_of_a_transfer(built):
    generator = np.random.default_rng(0)
    noise = [pd.DataFrame(2 ** generator.normal(9, 0.5, (54, 300))).add_prefix("N") for _ in range(2)]
    one, two = (pd.concat([cohort_frame(seed, prefix=f"x{seed}"), noise[seed - 1]], axis=1) for seed in (1, 2))
    markers = [*GENES, *noise[0]]
    two.loc[:4, markers] = one.loc[:4, markers] * 1.01
    for name, frame in (("one", one), ("two", two)):
        built.load_table(frame, name=name, attributes="site")
        built.define(name, **LABELS)
    built.panel_add("p", PLANTED, cohort="one", selected_on="one")
    outcome = built.validate("p", on="two", splits=5)
    assert optimism(outcome) == {"transfer": False, "loocv": True, "holdout": True}
    assert "shared_samples" in {finding.kind for finding in outcome.findings}
    assert rows(built, "select sample_id, other_sample_id from sample_matches order by 1") == [
        (f"x100{n}", f"x200{n}") for n in range(5)
    ]
    assert rows(built, f"select n_cases from {OF_PANELS} where protocol = 'transfer'") == [(19,)]
    assert optimism(built.validate("p", on="two", protocols="transfer", keep_shared=True)) == {"transfer": True}


def test_one_persons_samples_in_two_cohorts_are_not_independent(built):
    built.load_table(cohort_frame(1).assign(subject=[f"p{n // 2 if n < 8 else n}" for n in range(54)]), name="d")
    for site in ("north", "south"):
        built.define(site, dataset="d", **LABELS, where=f"site={site}", subject="subject")
    built.panel_add("p", PLANTED, cohort="north", selected_on="north")
    assert optimism(built.validate("p", on="south", splits=5)) == {"transfer": False, "loocv": True, "holdout": True}
    assert rows(built, f"select n_cases from {OF_PANELS} where protocol = 'transfer'") == [(8,)]


def test_another_platform_is_matched_by_gene_and_learns_nothing_from_it(built):
    frame = cohort_frame(2).drop(columns=["age", "sex"]).rename(columns={"APOE": "p1", "CLU": "p2"})
    frame = frame.assign(p3=frame.p2 * 2, p2=frame.p2 / 2).drop(columns="EGF")
    genes = pd.DataFrame({"ID": ["p1", "p2", "p3"], "Gene Symbol": ["APOE", "APOJ", "CLU"]})
    changed = frame.copy()
    changed.loc[0, ["p1", "p2", "p3"]] *= [5, 1e6, 1]
    for name, values in (("probes", frame), ("changed", changed)):
        built.load_table(values, name=name, features=genes)
        built.define(name, **LABELS)
    built.panel_add("p", PLANTED, cohort="first", classifier="SVM")
    outcome = built.validate("p", on="probes", protocols="transfer")
    assert "CLU is matched by gene to the mean of p2, p3." in outcome.messages
    assert any("age is absent" in message for message in outcome.messages)
    assert outcome.estimates[0].metrics["auc"].value > 0.8

    built.validate("p", on="changed", protocols="transfer")
    scores = (
        built.predictions("p")
        .query("protocol == 'transfer'")
        .pivot(index="sample_id", columns="cohort", values="score")
    )
    assert (scores.changed == scores.probes).tolist() == [False] + [True] * 47

    built.panel_add("absent", ["APOE", "EGF"], cohort="first")
    with pytest.raises(WarehouseError, match="no feature for EGF"):
        built.validate("absent", on="probes")


def test_any_classifier_a_baseline_and_a_paired_test(built):
    built.panel_add("p", PLANTED, cohort="first")
    built.panel_add("noise", ["EGF", "IL3"], cohort="first")
    built.validate("p", on="second", classifier=LogisticRegression(), protocols="transfer")
    built.validate("p", on="second", classifier="naivebayes", protocols=["transfer", "kfold"], repeats=1)
    assert rows(built, "select n_classifiers from signature_errors where test_set = 'second'") == [(2,)]
    assert rows(built, "select distinct is_optimistic from best_classifiers") == [(True,)]

    built.baseline("p", on="second", signatures=5, classifier="NaiveBayes")
    assert rows(built, "select count(*), min(errors) >= min(panel_errors) from random_signatures") == [(5, True)]
    built.compare("p", "noise", on="second")
    assert rows(built, "select observed > 0.2, p_value < 0.01 from significance_tests where test = 'delong'") == [
        (True, True)
    ]


def test_the_core_is_a_maximum_clique_and_keeps_its_parent(built, tmp_path):
    (tmp_path / "edges.tsv").write_text("gene_a\tgene_b\nTNF\tIL6\nIL6\tIL3\nIL3\tTNF\nEGF\tTNF\nAPP\tTNF\n")
    built.load_network(tmp_path / "edges.tsv", name="n")
    built.panel_add("p", ["EGF", "TNF-a", "IL-6", "IL3", "CLU"], cohort="first")
    core = built.panel_core("p", network="n", name="core")
    assert (core.features, core.parent) == (("TNF", "IL6", "IL3"), "p")
    assert rows(built, "select count(*) from core_edges") == [(4,)]
    built.panel_add("apart", PLANTED, cohort="first")
    with pytest.raises(WarehouseError, match="no edge"):
        built.panel_core("apart", network="n", name="none")


def test_an_auto_panel_transfers_with_the_model_of_its_search(built):
    built.define("plain", dataset="first", **LABELS, adjust=False)
    built.select("plain", name="p", nested=False)
    built.validate("p", on="second", protocols="transfer")
    train, test = (np.log2(cohort_frame(seed)[GENES][:48].to_numpy()) for seed in (1, 2))
    expected = PanelClassifier().fit(train, np.arange(48) < 24).predict_proba(test)[:, 1]
    np.testing.assert_allclose(built.predictions("p").probability, expected, atol=1e-9)


def test_the_default_resampling_suits_a_large_cohort(built):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(9, 1, (5000, 3)), columns=["APOE", "CLU", "TNF"])
    frame.insert(0, "diagnosis", np.resize(["AD", "healthy"], 5000))
    built.load_table(frame.rename("s{}".format).reset_index(names="sample_id"), name="large")
    built.define("large", **LABELS)
    built.panel_add("p", "APOE", cohort="large", classifier="NaiveBayes")
    built.validate("p")
    fits = "select protocol, count(distinct (repeat, fold)) from predictions group by all"
    assert dict(rows(built, fits)) == {"kfold": 100, "holdout": 200}


@pytest.mark.parametrize(("protocol", "count"), [("holdout", {"splits": 120}), ("kfold", {"repeats": 5, "folds": 3})])
def test_repeats_in_batches_store_the_same_predictions_and_metrics(built, monkeypatch, protocol, count):
    built.panel_add("p", PLANTED, cohort="first", classifier="SVM")

    def run():
        [estimate] = built.validate("p", protocols=protocol, **count).estimates
        stored = rows(built, "select repeat, fold, sample_id, round(score, 6) from predictions order by all")
        confusion = rows(built, "select true_positives, false_positives, n_samples from estimates")
        return estimate.metrics, stored, confusion[0]

    metrics, stored, confusion = run()
    monkeypatch.setattr(batches, "CELLS_PER_BATCH", 1)
    in_batches, stored_in_batches, confusion_in_batches = run()
    assert stored_in_batches == stored
    assert confusion_in_batches == pytest.approx(confusion)
    for name in ("auc", "accuracy", "sensitivity"):
        assert in_batches[name].value == pytest.approx(metrics[name].value)
        assert in_batches[name].ci_low == pytest.approx(metrics[name].ci_low, abs=0.02)
