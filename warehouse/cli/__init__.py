"""The command line. Each command is made from its declared options, calls one `Warehouse` method and prints."""

import gc
import io
import os
import sys

import duckdb

import panelhouse.cli.commands  # noqa: F401 (it adds them to the app)
from panelhouse.analysis.errors import AnalysisError
from panelhouse.cli.app import app
from panelhouse.cli.interrupts import stopping_at_ctrl_c
from panelhouse.display import printable
from panelhouse.errors import WarehouseError
from panelhouse.loaders.errors import LoadError


def main() -> None:
    gc.set_threshold(100_000)  # importing dbt or scikit-learn would set off hundreds of fruitless collections
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal spells out what it cannot show. A pipe or file gets UTF-8, as --output does.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        with stopping_at_ctrl_c():
            app(prog_name="panelhouse", windows_expand_args=False)  # A glob is for labels, not for files.
    except (WarehouseError, LoadError, AnalysisError) as error:
        sys.exit(f"Error: {printable(str(error))}")
    except (MemoryError, duckdb.OutOfMemoryException):
        sys.exit("Error: Out of memory. Use a pool or fewer --threads, or a larger machine.")
    except BrokenPipeError:  # as in `panelhouse sql ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (OSError, duckdb.IOException) as error:
        sys.exit(f"Error: {printable(str(error))}. Check the path, its permissions and the free disk space.")
    except RuntimeError as error:
        if "no locator available" not in str(error):  # numba has no exception of its own for this
            raise
        sys.exit(
            "Error: Compiled code cannot be kept beside panelhouse or in your home folder, which are both read-only. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to."
        )
    finally:
        gc.freeze()  # or else Python spends up to half a second on collecting what it has imported
