"""Arrays to panels, estimates and findings. Knows statistics; no database, no files."""

from importlib import import_module
from typing import Any

# Resolved on first use, because scikit-learn and numba take seconds to import.
_MODULES = {
    "AlphaBetaKSelector": "abk.selector",
    "PanelClassifier": "auto.classifier",
    "SVMForwardSelector": "svm.selectors",
    "SVMTopForwardSelector": "svm.selectors",
    "make_classifier": "classifiers.catalogue",
    "svm_loocv_accuracy": "svm.loocv",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
