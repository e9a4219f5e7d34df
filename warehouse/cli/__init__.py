"""The command line. Each command parses its arguments, calls one `Warehouse` method and prints."""

import os
import sys

from panelhouse.analysis.errors import AnalysisError
from panelhouse.cli import analyses, inputs, outputs, report, studies  # noqa: F401 (they register the commands)
from panelhouse.cli.app import app
from panelhouse.display import printable
from panelhouse.errors import WarehouseError
from panelhouse.loaders.errors import LoadError


def main() -> None:
    try:
        app(prog_name="panelhouse")
    except (WarehouseError, LoadError, AnalysisError) as error:
        sys.exit(f"Error: {printable(str(error))}")
    except MemoryError:
        sys.exit("Error: Out of memory. Use a pool or fewer --threads, or a larger machine.")
    except BrokenPipeError:  # as in `panelhouse sql ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"Error: {printable(str(error))}. Check the path, its permissions and the free disk space.")
