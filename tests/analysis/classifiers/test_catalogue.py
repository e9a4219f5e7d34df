import subprocess
import sys

import pytest

from panelhouse.analysis.classifiers.catalogue import (
    CLASSIFIERS,
    PAPER_CLASSIFIERS,
    canonical_name,
    is_seeded,
    make_classifier,
)
from panelhouse.analysis.errors import AnalysisError


def test_the_paper_has_24_classifiers_and_the_radial_svm_is_extra():
    assert len(set(PAPER_CLASSIFIERS)) == 24
    assert set(CLASSIFIERS) - set(PAPER_CLASSIFIERS) == {"SVM"}


@pytest.mark.parametrize("typed", ["simplelogistic", "SIMPLELOGISTIC", " Simple Logistic", "simple-logistic"])
def test_names_match_in_any_letter_case_and_spacing(typed):
    assert canonical_name(typed) == "SimpleLogistic"


def test_an_unknown_name_lists_near_ones():
    with pytest.raises(AnalysisError, match=r"'RandomForrest'\. Did you mean RandomForest"):
        make_classifier("RandomForrest")


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(AnalysisError, match=r"no option 'trees'.*n_trees"):
        make_classifier("RandomForest", trees=3)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_seed_reaches_exactly_the_seeded_classifiers(name):
    assert make_classifier(name, seed=7).get_params().get("seed") == (7 if is_seeded(name) else None)


def test_importing_the_catalogue_loads_no_heavy_library():
    code = "import sys, panelhouse.analysis.classifiers.catalogue; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "numba", "scipy"} & set(loaded.split())
