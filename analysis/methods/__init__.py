"""The ways to select a panel. Importing them is quick: each loads its selector only when it searches."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.methods.abk import AlphaBetaK
from panelhouse.analysis.methods.auto import Auto
from panelhouse.analysis.methods.base import Method, PathStep, Search
from panelhouse.analysis.methods.penalised import ElasticNet, Lasso
from panelhouse.analysis.methods.svm import SVMForward, SVMTopForward
from panelhouse.analysis.registry import Registry

METHODS: Registry[Method] = Registry("method", Auto, Lasso, ElasticNet, SVMForward, SVMTopForward, AlphaBetaK)

__all__ = ["METHODS", "Method", "PathStep", "Search", "make_method"]


def make_method(name: str, max_size: int | None = None, options: Mapping[str, Any] | None = None) -> Method:
    """A registered method with its own `options`. Without `max_size`, it keeps its own limit."""
    kind = METHODS.named(name)
    settings = dict(options or {})
    if max_size is not None:
        settings["max_size"] = max_size
    accepted = [field.name for field in fields(kind)]
    unknown = [option for option in settings if option not in accepted]
    if unknown:
        raise AnalysisError(f"Method {name} has no option {unknown[0]}. Its options are {', '.join(accepted)}.")
    return kind(**settings)
