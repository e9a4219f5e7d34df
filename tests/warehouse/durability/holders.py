"""Other processes that use a warehouse file."""

import subprocess
import sys
from contextlib import contextmanager

_HOLD = """
import sys, duckdb
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
print(flush=True)
sys.stdin.read()
"""


@contextmanager
def holder(path, *, read_only):
    """A process that holds the file until its standard input is closed."""
    command = [sys.executable, "-c", _HOLD, path, str(read_only)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


def is_locked(path):
    """Whether another process would be kept from writing."""
    script = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    return b"BlockingIOError" in subprocess.run([sys.executable, "-S", "-c", script, path], capture_output=True).stderr


def run_and_die(path, statement):
    """Leaves the change in the file's log."""
    script = "import duckdb, os, sys; held = duckdb.connect(sys.argv[1]); held.execute(sys.argv[2]); os._exit(0)"
    subprocess.run([sys.executable, "-c", script, path, statement], check=True)
    assert path.with_name(f"{path.name}.wal").stat().st_size
