import numpy as np
import pytest

from panelhouse.analysis.classifiers.catalogue import make_classifier
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.cuts import Cut
from panelhouse.analysis.models.thresholds import learn_threshold
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.vocabulary import Aim


@pytest.mark.parametrize("cut", [None, Cut(Aim.OWN)])
def test_pams_shrinkage_is_not_taken_for_its_cut(cut):
    is_case = np.arange(40) % 2 == 0
    values = np.random.default_rng(0).normal(size=(40, 6))
    values[is_case, :2] += 3
    train = Cohort("c", np.arange(40).astype(str), np.arange(6).astype(str), values, TwoClasses(is_case))
    fitted = make_classifier("PAM").fit(values, is_case)
    assert fitted.threshold_ > 0
    assert learn_threshold(fitted, train, cut, seed=0) is None
