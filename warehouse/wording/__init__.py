"""The one place where notes become sentences, for the terminal, the stored messages and the report."""

from panelhouse.wording import commands, estimates, findings, markers, models, next_cohort, quality
from panelhouse.wording.remedies import naming_remedies
from panelhouse.wording.sentences import word

__all__ = [
    "commands",
    "estimates",
    "findings",
    "markers",
    "models",
    "naming_remedies",
    "next_cohort",
    "quality",
    "word",
]
