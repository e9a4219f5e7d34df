"""A stand-in for GEO's servers on the loopback interface, which replays files and faults.

with LoopbackGeo({matrix_path("GSE1001"): content}) as geo:
    geo.install(monkeypatch, tmp_path)  # or env=os.environ | geo.environment(tmp_path) for a process
    geo.faults[matrix_path("GSE1001")] = [Reply(429, headers={"Retry-After": "1"})]
"""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _folder(kind, accession):
    return f"/files/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"


def matrix_path(series, platform=None):
    name = f"{series}-{platform}" if platform else series
    return f"{_folder('series', series)}/matrix/{name}_series_matrix.txt.gz"


def family_path(series):
    return f"{_folder('series', series)}/soft/{series}_family.soft.gz"


def gds_path(dataset):
    return f"{_folder('datasets', dataset)}/soft/{dataset}.soft.gz"


def annot_path(platform):
    return f"{_folder('platforms', platform)}/annot/{platform}.annot.gz"


def platform_path(platform):
    return f"/web/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"


def counts_path(series):
    file = f"{series}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
    return f"/web/download/?type=rnaseq_counts&acc={series}&format=file&file={file}"


@dataclass(frozen=True)
class Reply:
    """An answer. With `cut_after` the connection closes after that many bytes; a stalled one never starts."""

    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None
    stalls: bool = False


CAPTCHA = Reply(body=b"<!DOCTYPE html>\n<html><body>Checking your browser: reCAPTCHA</body></html>")


class LoopbackGeo:
    """Serves `files` (path to bytes or Reply) and lists their folders.

    `faults` maps a path to the replies that come first, one for each request.
    `requests` logs the paths asked for. `tls` is a server's SSL context.
    """

    def __init__(self, files=(), *, tls=None):
        self.files, self.faults, self.requests = dict(files), {}, []
        self._closing = threading.Event()
        geo = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                geo.requests.append(self.path)
                reply = geo._reply(self.path)
                if reply.stalls:
                    geo._closing.wait()
                    return
                self.send_response(reply.status)
                for name, value in ({"Content-Length": str(len(reply.body))} | reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body[: reply.cut_after])

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def environment(self, cache):
        """The settings that send GEO's addresses here and downloads to the folder `cache`."""
        return {
            "PANELHOUSE_GEO_FILES": f"{self.url}/files",
            "PANELHOUSE_GEO_WEB": f"{self.url}/web",
            "PANELHOUSE_CACHE": str(cache),
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def install(self, monkeypatch, cache):
        """Apply the settings to this process. Pauses between tries are only logged, in the list returned."""
        for name, value in self.environment(cache).items():
            monkeypatch.setenv(name, value)
        pauses = []
        monkeypatch.setattr("panelhouse.loaders.download.sleep", pauses.append)
        return pauses

    def _reply(self, path):
        if self.faults.get(path):
            return self.faults[path].pop(0)
        if path in self.files:
            found = self.files[path]
            return found if isinstance(found, Reply) else Reply(body=found)
        names = [name.removeprefix(path) for name in self.files if path.endswith("/") and name.startswith(path)]
        if names:
            links = "".join(f'<a href="{name}">{name}</a>\n' for name in names)
            return Reply(body=f"<html><h1>Index of {path}</h1><pre>{links}</pre></html>".encode())
        return Reply(404, b"<html>Object not found!</html>")
