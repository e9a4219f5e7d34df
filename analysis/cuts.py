"""The rule for a model's threshold. Importing this module costs nothing."""

from dataclasses import dataclass
from typing import Self

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.vocabulary import Aim


@dataclass(frozen=True)
class Cut:
    """`share` is the risk, sensitivity or specificity that is aimed at."""

    aim: Aim
    share: float = 0.5

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `balanced`, `own`, `risk=0.2` or `sensitivity=90%`."""
        name, has_share, number = (part.strip() for part in str(text).lower().partition("="))
        if name in (Aim.BALANCED, Aim.OWN) and not has_share:
            return cls(Aim(name))
        try:
            share = float(number.removesuffix("%").replace(",", ".")) / (100 if number.endswith("%") else 1)
        except ValueError:
            share = 0.0
        if name not in (Aim.RISK, Aim.SENSITIVITY, Aim.SPECIFICITY) or not 0 < share < 1:
            raise AnalysisError(
                f"Cannot read the threshold '{text}'. Give balanced, own, or risk=X, sensitivity=X or specificity=X "
                "with X a fraction between 0 and 1, such as 0.9."
            )
        return cls(Aim(name), share)

    def __str__(self) -> str:
        return self.aim.value if self.aim in (Aim.BALANCED, Aim.OWN) else f"{self.aim}={self.share:g}"

    @property
    def sentence(self) -> str:
        """For the methods text."""
        aims = {
            Aim.BALANCED: "midway between the two classes",
            Aim.OWN: "where the classifier puts it",
            Aim.RISK: f"at a risk of {self.share:g}",
            Aim.SENSITIVITY: f"for a sensitivity of {self.share:g}",
            Aim.SPECIFICITY: f"for a specificity of {self.share:g}",
        }
        return f"The threshold was set {aims[self.aim]}, from the training samples alone."
