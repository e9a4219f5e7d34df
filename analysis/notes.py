"""What an analysis has to say, as data. The warehouse finds the words."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Each kind of note is a frozen dataclass beside the code that makes it. Its fields are plain values."""

    @property
    def kind(self) -> str:
        """The class's name, as in `levels_shifted`."""
        return re.sub(r"(?<=.)(?=[A-Z])", "_", type(self).__name__).lower()
