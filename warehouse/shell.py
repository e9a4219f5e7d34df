"""Commands for users to paste."""

import os
import shlex
import subprocess
from pathlib import Path

from panelhouse.store import Store


def command_line(*arguments: str, warehouse: Path | None) -> str:
    """For this system's shell. It names the warehouse unless that is the default one, or none is needed."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["panelhouse", *arguments, *(() if warehouse in (None, Store().path) else ("--db", str(warehouse)))])
