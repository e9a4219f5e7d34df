"""The one place where notes become sentences, for the terminal, the stored messages and the report."""

from panelhouse.wording import findings
from panelhouse.wording.sentences import word

__all__ = ["findings", "word"]
