"""Downloads into a cache that only ever holds whole, checked files."""

import hashlib
import re
import tempfile
from collections import deque
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from time import sleep, time

import httpx

from panelhouse.loaders import limits
from panelhouse.loaders.cache import cache_folder
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import CutOffError, Progress, read_chunks, refuse_web_page

TIMEOUT_SECONDS = 60.0
CONNECT_SECONDS = 10.0
# The pause before each further attempt, unless the server names its own.
PAUSES_SECONDS = (1.0, 3.0, 9.0)
LONGEST_PAUSE_SECONDS = 120.0
MAX_REDIRECTS = 5


class NotFoundError(LoadError):
    """The server answered that it has no such file."""


class _PassingError(LoadError):
    """A failure that another attempt may not meet; `pause` is how long the server asked us to wait."""

    def __init__(self, message: str, pause: float = 0.0) -> None:
        super().__init__(message)
        self.pause = pause


def cache_path(url: str) -> Path:
    """Where the copy of `url` is kept."""
    label = re.sub(r"[^A-Za-z0-9_.-]+", "_", re.split("[/=]", url.rstrip("/"))[-1])[-60:].strip("._")
    return cache_folder() / "downloads" / f"{hashlib.sha256(ascii(url).encode()).hexdigest()[:16]}-{label or 'file'}"


def fetch(
    url: str,
    *,
    check: Callable[[Path], object] = refuse_web_page,
    progress: Progress | None = None,
    refresh: bool = False,
) -> Path:
    """The cached copy of `url`, downloaded first if there is none or if `refresh` is set.

    `check` gets the downloaded file and raises LoadError to keep it out of the cache.
    """
    target = cache_path(url)
    try:
        if refresh or not target.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent, prefix="partial-") as folder:
                partial = Path(folder) / target.name.partition("-")[2]
                _fetch_checked(url, partial, check, progress)
                partial.replace(target)
    except OSError as error:
        raise LoadError(
            f"{url} cannot be saved in {target.parent}: {error.strerror}. "
            "Set PANELHOUSE_CACHE to a folder that is writable and has room."
        ) from None
    return target


def _fetch_checked(url: str, path: Path, check: Callable[[Path], object], progress: Progress | None) -> None:
    pauses = list(PAUSES_SECONDS)
    while True:
        try:
            _transfer(url, path, progress)
            deque(read_chunks(path), maxlen=0)  # Unpacking to the end verifies gzip's length and CRC.
            check(path)
            return
        except LoadError as error:
            asked = error.pause if isinstance(error, _PassingError) else 0.0
            if isinstance(error, _PassingError | CutOffError) and pauses and asked <= LONGEST_PAUSE_SECONDS:
                sleep(max(asked, pauses.pop(0)))
                continue
            reason = str(error).replace(str(path), "The download")
            if isinstance(error, NotFoundError):
                raise NotFoundError(f"{reason} Check the address: {url}") from None
            raise LoadError(f"{reason} Fetch it by hand from {url} and give the file instead.") from None


def _client() -> httpx.Client:
    """It trusts the system's certificates beside httpx's own, and follows the environment's proxy."""
    try:
        context = httpx.create_ssl_context()
        context.load_default_certs()
    except OSError as error:
        raise LoadError(f"The certificates in SSL_CERT_FILE cannot be read ({error}). Correct or unset it.") from None
    timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS)
    headers = {"User-Agent": "panelhouse", "Accept-Encoding": "gzip"}
    try:
        return httpx.Client(timeout=timeout, headers=headers, verify=context)
    except (ValueError, ImportError, httpx.InvalidURL):  # Their text may hold the proxy's password.
        raise LoadError(
            "The proxy in HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be used. "
            "Write it as http://HOST:PORT, or unset it."
        ) from None


def _transfer(url: str, path: Path, progress: Progress | None) -> None:
    try:
        address = httpx.URL(url)
        with _client() as client:
            for _ in range(MAX_REDIRECTS + 1):
                with client.stream("GET", address) as response:
                    if response.next_request is None:
                        _check_status(response)
                        _save(response, path, progress)
                        return
                    _check_redirect(address, response.next_request.url)
                    address = response.next_request.url
        raise LoadError("The server redirects in a loop, as it may for data that needs a login.")
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise LoadError("Only well-formed http:// and https:// addresses can be downloaded.") from None
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise LoadError(
                f"The certificate of {address.host} is not trusted here ({error}). If your network inspects its "
                "traffic, set SSL_CERT_FILE to the file of its own certificate."
            ) from None
        raise _PassingError(
            f"{address.host} cannot be reached ({error}). Check the network, and any HTTPS_PROXY or HTTP_PROXY."
        ) from None
    except httpx.TimeoutException:
        raise _PassingError(f"{address.host} sent nothing for {TIMEOUT_SECONDS:g} seconds.") from None
    except httpx.HTTPError as error:
        raise _PassingError(f"The download was cut off ({error}).") from None


def _check_redirect(old: httpx.URL, new: httpx.URL) -> None:
    """Only the server that the user named is contacted, and never less securely."""
    if (new.host, new.port) != (old.host, old.port) or new.scheme not in (old.scheme, "https"):
        raise LoadError(f"The server redirects to {new}, which you did not ask for. Give that if you trust it.")


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status in (404, 410):
        raise NotFoundError(f"The server has no such file (HTTP {status}).")
    if status == 429:
        raise _PassingError("The server has too many requests (HTTP 429); try later.", _pause_asked(response))
    if status == 403:  # NCBI also answers so when it is throttling.
        raise _PassingError("The server refuses access (HTTP 403): the data is private, or we are blocked.")
    if status == 408 or status >= 500:
        raise _PassingError(f"The server failed (HTTP {status}); try later.", _pause_asked(response))
    if status != 200:
        raise LoadError(f"The server did not send the file (HTTP {status}).")


def _pause_asked(response: httpx.Response) -> float:
    """Retry-After is a number of seconds or a date (RFC 9110, section 10.2.3)."""
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return mktime_tz(date) - time() if date and date[0] <= 9999 else 0.0


def _save(response: httpx.Response, path: Path, progress: Progress | None) -> None:
    total = int(response.headers.get("Content-Length", 0))
    with path.open("wb") as file:
        for chunk in response.iter_bytes():
            limits.check_size(path, max(total, file.tell()), limits.MAX_UNPACKED_BYTES, "the size")
            limits.check_unpacked(path, unpacked=file.tell(), packed=response.num_bytes_downloaded)
            file.write(chunk)
            if progress:
                progress(f"Downloading {path.name}", response.num_bytes_downloaded, total)
