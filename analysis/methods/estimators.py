"""Methods whose search is one of the package's public scikit-learn selectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import panelhouse.analysis as analysis
from panelhouse.analysis.methods.base import Method

if TYPE_CHECKING:
    from panelhouse.analysis.cohort import Cohort


@dataclass(frozen=True, kw_only=True)
class SelectorMethod(Method):
    """Its options are those of the class `panelhouse.analysis.<selector>`."""

    selector: ClassVar[str]

    def load(self) -> None:
        getattr(analysis, self.selector)

    def fitted(self, candidates: Cohort, forced: Sequence[int]) -> Any:
        """The selector after its search."""
        from panelhouse.analysis.models.classifiers import fit_on

        return fit_on(getattr(analysis, self.selector)(**asdict(self), forced=tuple(forced)), candidates)
