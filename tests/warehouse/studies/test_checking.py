"""A study is checked whole before any work starts."""

import re

import pytest

from panelhouse.errors import WarehouseError
from panelhouse.studies.file import read_study
from tests.warehouse.studies.example import DEFINE, LOAD, STUDY
from tests.warehouse.studies.shipped import blocks

EDITS = [
    ("max_size", "maxsize", r"\[\[select\]\] number 1: Unknown key 'maxsize'. Did you mean 'max_size'"),
    ("[[validate]]", "[[validation]]", "Unknown key 'validation'. Did you mean 'validate'"),
    ("nested = false", 'on = "second"', r"Unknown key 'on'.*a key of \[\[validate\]\].*check the header"),
    ('case = "AD"', 'case = "AD"\nwhere = { site = "A" }', r"'where' takes text in quotes, as in \[.site=Berlin"),
    ('cohort = "first"', 'cohort = "third"', "Unknown dataset 'third'.*Name the cohort's dataset with the key"),
    ("nested = false", 'method_options = "depth=3"', "'method_options' takes a table, as in { depth = 3 }"),
    ('case = "AD"', 'case = "AD"\nreference = "median"', "'reference' has a wrong value.*'mean', 'zero'"),
    ("title =", "titel =", "Did you mean 'title'"),
    ("max_size = 2", 'max_size = "two"', "'max_size' takes a whole number, not 'two'"),
    ("nested = false", 'nested = "no"', "'nested' takes true or false"),
    ('label = "diagnosis"', "", "'label' is missing"),
    ('case = "AD"', "case = { a = 1 }", "'case' takes text"),
    ('"svmfs"', '"svm"', "'method' has a wrong value.*svmfs"),
    ('protocols = "loocv"', 'classifier = "J84"', "'classifier' has a wrong value.*J48"),
    ('protocols = "loocv"', 'classifier = "os.system"', "no classifier 'os.system'"),
    ("nested = false", 'scheduler = "tcp://127.0.0.1:1"', "Unknown key 'scheduler'"),
    ("nested = false", "optional = 1", "'optional' takes true or false"),
    ('pool = "known"', 'pool = "knwon"', "Unknown pool 'knwon'. Did you mean 'known'.*the key 'pool'"),
    ('["chosen", "core"]', '["chosen", "cor"]', r"\[\[validate\]\] number 1: Unknown panel 'cor'"),
    ('["chosen", "core"]', "[]", "'panel' is an empty list"),
    ('name = "core"', 'name = "chosen"', "'chosen' is also made by"),
    ('name = "core"', 'name = " "', "cannot name a panel"),
    ('panel = "given"\nfeatures', 'panel = "core"\nfeatures', "wait for each other"),
    ("edges.tsv", "absent.tsv", "There is no file .*absent.tsv.*--data"),
    ("edges.tsv", "x" * 5000, "There is no file"),
    ("edges.tsv", "~nobody-at-all/edges.tsv", "There is no file"),
    ("seed = 7", "seed = 7 7", "not valid TOML.*line 2"),
    ("seed = 7", "seed = -7", "seed must be"),
    ("seed = 7", "audit = 3", r"Write \[\[audit\]\]"),
    ("chosen = 0.9", "chosen = nan", "'value' takes a"),
    ("chosen = 0.9", 'chosen = "90%"', "'value' takes a number"),
    ("select panel, value from", "delete from", "single SELECT"),
    ("select panel, value from", "select 1; select 2 from", "single SELECT"),
    ("select panel, value from", "selec", "'query' failed"),
]


@pytest.mark.parametrize(("old", "new", "message"), EDITS, ids=[f"{edit[1][:24]}" for edit in EDITS])
def test_a_fault_is_named_and_nothing_is_written(empty, study, old, new, message):
    assert old in STUDY
    with pytest.raises(WarehouseError, match=message):
        empty.run(study(STUDY.replace(old, new, 1)))
    assert not empty.path.exists()


def test_what_is_no_study_is_refused(empty, study, tmp_path):
    for given, options, message in [
        ("long2015", {}, "shipped studies are .*'long2016', 'ravetti2008'"),
        (study("", "blank.toml"), {}, "has no steps"),
        (study("#" * 1_000_001, "large.toml"), {}, "no study file"),
        (tmp_path / "first.csv", {}, "not valid TOML"),
        (study(), {"data": tmp_path / "first.csv"}, "is not a folder"),
        ("ravetti2008", {"data": tmp_path}, "no file .*AlzheimersDisease.xls"),
    ]:
        with pytest.raises(WarehouseError, match=message):
            empty.run(given, **options)


def test_a_study_file_is_found_without_its_ending(study):
    path = study()
    assert read_study(path.with_suffix("")).path == path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(study, encoding):
    text = 'title = "Größe"\n' + LOAD + DEFINE
    plain, other = read_study(study(text)), read_study(study(text, encoding=encoding))
    assert (other.heading, other.steps) == (plain.heading, plain.steps)


def test_a_label_may_be_a_bare_number(study):
    step = read_study(study(DEFINE.replace('"AD"', "1").replace('"healthy"', "[0, 2]"))).steps[0]
    assert (step.arguments["case"], step.arguments["control"]) == (["1"], ["0", "2"])


def test_a_methods_own_options_are_a_table(study):
    text = '[[select]]\ncohort = "first"\nname = "p"\nmethod_options = { depth = 3, kernel = "rbf" }'
    assert read_study(study(text)).steps[0].arguments["method_options"] == {"depth": 3, "kernel": "rbf"}


def test_the_starter_is_valid_with_and_without_its_comments(empty, study, tmp_path):
    starter = empty.init(tmp_path / "new.toml")
    assert [step.method for step in read_study(starter).steps] == ["load_table", "define", "select"]
    whole = read_study(study(re.sub(r"(?m)^# (\[\[|\w+ = )", r"\1", starter.read_text())))
    assert (len(whole.steps), len(whole.published)) == (10, 1)


def test_the_documented_example_is_valid(study):
    example = read_study(study("\n".join(blocks("studies.md", "toml"))))
    assert (len(example.steps), len(example.published)) == (6, 1)


def test_init_overwrites_nothing(cli, study):
    path = study()
    assert "Cannot create study.toml" in cli("init").stderr
    assert path.read_text() == STUDY
