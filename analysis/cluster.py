"""The same tasks on a Dask cluster. Only `tasks.running_on` imports this, and Dask is an optional extra."""

import io
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from panelhouse.analysis.errors import AnalysisError, RefusalError
from panelhouse.analysis.vocabulary import Remedy

try:
    import cloudpickle
    from dask.base import tokenize
    from distributed import Client, KilledWorker
except ImportError as error:
    raise AnalysisError('A scheduler needs Dask. Install it with: pip install "panelhouse[cluster]"') from error

CONNECT_SECONDS = 10.0
WORKER_WAIT_SECONDS = 60.0
LARGE_ARRAY_BYTES = 50_000
MAX_RESENDS = 3


class Cluster:
    """A connection that remembers which large arrays the workers already hold."""

    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        self._sent: dict[str, Any] = {}

    def threads(self) -> int:
        """How many tasks the workers run side by side. Waits a while for the first worker."""
        try:
            self._client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise AnalysisError(
                f"The scheduler at {self._address} has no workers. Start one: dask worker {self._address}"
            ) from None
        return sum(self._client.nthreads().values())

    def map(self, function: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]) -> Generator[Any]:
        """Results in order. Dask reruns a lost worker's tasks; we resend data lost with its last holder."""
        blob, arrays = _pack((function, shared))
        done = 0
        for _ in range(MAX_RESENDS + 1):
            futures = []
            try:
                held = self._send(arrays)
                call = partial(_run_packed, blob, list(held))
                # Items travel as bytes, or Dask would search tuples and dataclasses for tasks of its own.
                packed = [cloudpickle.dumps(item) for item in items[done:]]
                futures = self._client.map(call, packed, arrays=list(held.values()), pure=False, key="panelhouse")
                for future in futures:
                    yield self._wait_for(future)
                    done += 1
                return
            except KilledWorker as error:
                raise AnalysisError(
                    f"A task killed several workers of {self._address} in turn. Give each more memory."
                ) from error
            except (CancelledError, OSError):
                self._sent.clear()
                if self._client.status != "running":
                    break
            finally:
                for future in futures:
                    future.release()
        raise RefusalError(f"Lost the cluster at {self._address}.", Remedy.RESTART_CLUSTER)

    def _send(self, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
        self.threads()
        self._sent = {
            key: self._sent.get(key) or self._client.scatter(array, broadcast=True, hash=False)
            for key, array in arrays.items()
        }
        return self._sent

    def _wait_for(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=WORKER_WAIT_SECONDS)
            except TimeoutError:
                self.threads()


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """A cluster with at least one worker, all running this version of panelhouse."""
    if not address.strip():
        raise AnalysisError("The scheduler's address is empty. Give the one that `dask scheduler` prints.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AnalysisError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler` and give the address "
            "that it prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        cluster = Cluster(client, address)
        cluster.threads()
        ours = version("panelhouse")
        for worker, theirs in client.run(version, "panelhouse", on_error="return").items():
            if theirs != ours and not isinstance(theirs, OSError):
                raise AnalysisError(f"The worker at {worker} does not have panelhouse {ours}. Install it there.")
        yield cluster


def _pack(value: Any) -> tuple[bytes, dict[str, np.ndarray]]:
    """Pickle without the large arrays, which are named by content so that each travels once."""
    arrays = {}

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            if type(part) is not np.ndarray or part.nbytes < LARGE_ARRAY_BYTES:
                return None
            key = tokenize(part)
            arrays[key] = part
            return key

    buffer = io.BytesIO()
    Packer(buffer).dump(value)
    return buffer.getvalue(), arrays


def _run_packed(blob: bytes, keys: list[str], item: bytes, *, arrays: list[np.ndarray]) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: str) -> np.ndarray:
            return arrays[keys.index(key)]

    function, shared = Unpacker(io.BytesIO(blob)).load()
    return function(shared, pickle.loads(item))
