"""Running a study again, changing it, and sharing a warehouse with it."""

import pytest

from panelhouse.commands import job
from panelhouse.errors import WarehouseError
from panelhouse.loaders.locks import descriptor_of
from panelhouse.marts import builds
from panelhouse.results import runs
from panelhouse.store import Store
from tests.loopback_geo import LoopbackGeo, matrix_path
from tests.synthetic_geo import series_matrix, synthetic_series
from tests.warehouse.studies.example import DEFINE, LOAD, SECOND, STUDY
from tests.warehouse.synthetic import LABELS, cohort_frame, rows

VERSIONS = "from ph_raw.input_versions order by all"


def test_a_study_stores_its_members_and_figures(finished):
    assert rows(finished, "select study, title, is_stale from studies") == [("study", "A synthetic study", False)]
    assert set(rows(finished, "select kind, name from study_members")) == {
        ("cohort", "first"),
        *(("panel", name) for name in ("chosen", "given", "smaller", "core")),
    }
    assert finished.panel("core").features == ("APOE", "CLU")
    assert rows(finished, "select distinct seed from runs where kind in ('select', 'validate')") == [(7,)]
    [accuracy] = [e.metrics["accuracy"].value for e in finished.panel("chosen").estimates if e.protocol == "loocv"]
    assert rows(finished, "select figure, published, measured from published_figures order by position") == [
        ("Accuracy: chosen", 0.9, accuracy),
        ("Accuracy: absent", 0.8, None),
    ]


def test_a_rerun_from_another_folder_writes_nothing(finished, study):
    before = finished.path.read_bytes()
    outcome = finished.run(study())
    assert (outcome.done, len(outcome.unchanged)) == ((), 11)
    assert finished.path.read_bytes() == before


def test_unchanged_analyses_do_not_each_open_the_file(finished, study, monkeypatch):
    opened, connect = [], Store._connect
    monkeypatch.setattr(Store, "_connect", lambda store, **how: opened.append(1) or connect(store, **how))
    finished.run(study())
    assert len(opened) == 1 + STUDY.count("[[load_")
    assert descriptor_of(finished.path) is None


def test_a_step_computes_with_the_file_closed(finished, study, monkeypatch):
    descriptors, running_on = [], job.running_on

    def watched(**resources):
        descriptors.append(descriptor_of(finished.path))
        return running_on(**resources)

    monkeypatch.setattr(job, "running_on", watched)
    finished.run(study(STUDY.replace("seed = 7", "seed = 8")))
    assert set(descriptors) == {None}


def test_adding_cohorts_runs_only_what_they_add_with_one_build(finished, study, monkeypatch):
    calls, finish = [], builds._finish
    monkeypatch.setattr(builds, "_finish", lambda connection: calls.append(1) or finish(connection))
    north = DEFINE.replace('cohort = "first"', 'cohort = "north"\ndataset = "second"\nwhere = "site=north"')
    transfer = '[[validate]]\npanel = "chosen"\non = "second"\nprotocols = "transfer"'
    outcome = finished.run(study(STUDY + SECOND + north + transfer))
    assert outcome.done == (
        "load_table second",
        "define second",
        "define north",
        "validate panel=chosen on=second protocols=transfer",
    )
    assert len(calls) == 1


def test_an_interrupted_study_resumes(finished, study, monkeypatch):
    path, write = study(STUDY.replace("seed = 7", "seed = 8")), runs.Run.write

    def interrupt(run, connection):
        run_id = write(run, connection)
        if run.kind == "validate":
            raise KeyboardInterrupt
        return run_id

    with monkeypatch.context() as patch:
        patch.setattr(runs.Run, "write", interrupt)
        with pytest.raises(KeyboardInterrupt):
            finished.run(path)
    assert [step.split()[0] for step in finished.run(path).done] == ["validate", "validate"]


def test_a_changed_file_replaces_the_studys_own_dataset(finished, study, tmp_path):
    path = study()
    cohort_frame(5).to_csv(tmp_path / "first.csv", index=False)
    assert {"load_table first", "select chosen"} <= set(finished.run(path).done)
    assert rows(finished, "select count(*) from ph_history.panels where panel = 'chosen'") == [(2,)]
    assert rows(finished, "select bool_or(is_stale) from metrics") == [(False,)]


def test_the_same_data_is_shared_but_stays_its_owners(empty, study, tmp_path):
    path = study(LOAD)
    empty.load_table(tmp_path / "first.csv", name="first")
    assert empty.run(path).done == ()
    cohort_frame(5).to_csv(tmp_path / "first.csv", index=False)
    with pytest.raises(WarehouseError, match="another dataset named 'first'"):
        empty.run(path)


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("dataset", lambda warehouse: warehouse.load_table(cohort_frame(5), name="first", replace=True)),
        ("cohort", lambda warehouse: warehouse.define("first", **LABELS, adjust=False)),
        ("pool", lambda warehouse: warehouse.pool("known", neighbours_of="genes", network="edges")),
        ("panel", lambda warehouse: warehouse.panel_add("chosen", "APP", cohort="first")),
    ],
)
def test_what_the_user_has_changed_is_not_overwritten(finished, study, kind, change):
    change(finished)
    before = rows(finished, VERSIONS)
    with pytest.raises(WarehouseError, match=f"another {kind} named .* outside this study"):
        finished.run(study())
    assert rows(finished, VERSIONS) == before


def test_another_study_may_use_but_not_change_the_firsts_things(finished, study):
    assert finished.run(study('[[audit]]\ncohort = "first"', "other.toml")).name == "other"
    with pytest.raises(WarehouseError, match="the study 'study' made it"):
        finished.run(study(DEFINE + "adjust = false", "other.toml"))


def test_other_class_counts_than_expected_stop_the_run(finished, study):
    with pytest.raises(WarehouseError, match=r"\[\[define\]\] number 1: .* has 24 cases .* but 25 cases"):
        finished.run(study(LOAD + DEFINE + "expect_cases = 25"))


@pytest.mark.parametrize("source", ["absent.tsv", "blank.tsv"])
def test_an_optional_step_that_cannot_run_takes_its_dependants_with_it(finished, study, source):
    study("", "blank.tsv")
    more = f"""
        [[load_network]]
        source = "{source}"
        name = "other"
        optional = true
        [[panel_core]]
        panel = "given"
        network = "other"
        name = "other_core"
    """
    first, second = finished.run(study(STUDY + more)).skipped
    assert source in first
    assert second == "Skipped panel_core other_core. It needs the network 'other'."
    assert rows(finished, "select skipped from studies") == [([first, second],)]


def test_addresses_are_fetched_once_and_not_at_all_if_the_folder_has_a_copy(finished, study, tmp_path, monkeypatch):
    files = {matrix_path("GSE1001"): series_matrix(synthetic_series()), "/more.txt": b"APP\nMAPT\n"}
    with LoopbackGeo(files) as geo:
        geo.install(monkeypatch, tmp_path / "cache")
        lists = [f'[[load_genes]]\nsource = "{geo.url}/{name}.txt"\nname = "{name}"\n' for name in ("more", "genes")]
        path = study('[[load_geo]]\nsource = "gse1001"\n' + "".join(lists))
        assert finished.run(path).done == ("load_geo GSE1001", "load_genes more")
        assert "/genes.txt" not in geo.requests
        geo.requests.clear()
        finished.run(path)
        assert geo.requests == []
