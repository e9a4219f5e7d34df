import shutil
import socket
import ssl
import subprocess
from email.utils import formatdate
from gzip import compress

import pytest

from panelhouse.loaders import download, limits
from panelhouse.loaders.download import fetch
from panelhouse.loaders.errors import LoadError
from tests.loopback_geo import CAPTCHA, LoopbackGeo, Reply

BODY = compress(b"APOE\nAPP\n")


@pytest.fixture
def server(monkeypatch, tmp_path):
    with LoopbackGeo({"/list": BODY}) as server:
        server.pauses = server.install(monkeypatch, tmp_path)
        yield server


def test_a_file_is_fetched_once_unless_refreshed(server):
    reports = []
    assert fetch(f"{server.url}/list", progress=lambda *report: reports.append(report)).read_bytes() == BODY
    assert reports[-1] == ("Downloading list", len(BODY), len(BODY))
    server.files["/list"] = b"CLU\n"
    assert fetch(f"{server.url}/list").read_bytes() == BODY
    assert fetch(f"{server.url}/list", refresh=True).read_bytes() == b"CLU\n"


def test_a_failed_refresh_keeps_the_earlier_copy(server):
    path = fetch(f"{server.url}/list")
    server.files["/list"] = CAPTCHA
    with pytest.raises(LoadError, match="web page"):
        fetch(f"{server.url}/list", refresh=True)
    assert path.read_bytes() == BODY


@pytest.mark.parametrize(
    ("fault", "pause"),
    [
        (Reply(429, headers={"Retry-After": "30"}), 30),
        (Reply(429, headers={"Retry-After": formatdate(1_000_045, usegmt=True)}), 45),
        (Reply(429, headers={"Retry-After": "soon"}), 1),
        (Reply(503), 1),
        (Reply(body=BODY, cut_after=9), 1),
        (Reply(body=BODY[:-5]), 1),
    ],
)
def test_a_passing_fault_is_tried_again_after_the_pause_asked_for(server, monkeypatch, fault, pause):
    monkeypatch.setattr(download, "time", lambda: 1_000_000)
    server.faults["/list"] = [fault]
    assert fetch(f"{server.url}/list").read_bytes() == BODY
    assert server.pauses == [pause]


@pytest.mark.parametrize(
    ("fault", "message", "requests"),
    [
        (Reply(404), "no such file", 1),
        (Reply(401), "HTTP 401", 1),
        (Reply(403), "refuses access", 4),
        (Reply(429), "too many requests", 4),
        (Reply(429, headers={"Retry-After": "86400"}), "too many requests", 1),
        (Reply(body=BODY, cut_after=9), "cut off", 4),
        (Reply(302, headers={"Location": "/list"}), "in a loop", 6),
        (
            Reply(headers={"Content-Length": str(limits.MAX_UNPACKED_BYTES + 1)}, body=b"x"),
            "over the limit",
            1,
        ),
        (CAPTCHA, "web page", 1),
    ],
)
def test_a_lasting_fault_has_its_own_message_and_leaves_nothing(server, tmp_path, fault, message, requests):
    server.files["/list"] = fault
    with pytest.raises(LoadError, match=f"{message}.*{server.url}/list"):
        fetch(f"{server.url}/list")
    assert len(server.requests) == requests
    assert list((tmp_path / "downloads").iterdir()) == []


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.02)
    server.files["/list"] = Reply(stalls=True)
    with pytest.raises(LoadError, match="sent nothing"):
        fetch(f"{server.url}/list")


def test_a_dead_network_is_named(server, monkeypatch):
    monkeypatch.setattr(download, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(LoadError, match=r"cannot be reached.*by hand"):
            fetch(f"http://127.0.0.1:{deaf.getsockname()[1]}/list")
    assert server.pauses == [1, 3, 9]


def test_redirects_are_followed_only_on_the_server_asked_for(server):
    with LoopbackGeo({"/list": BODY}) as other:
        server.files["/moved"] = Reply(301, headers={"Location": "/list"})
        server.files["/away"] = Reply(302, headers={"Location": f"{other.url}/list"})
        assert fetch(f"{server.url}/moved").read_bytes() == BODY
        with pytest.raises(LoadError, match=f"redirects to {other.url}/list"):
            fetch(f"{server.url}/away")
        assert other.requests == []


@pytest.mark.parametrize("path", ["/..%2F..%2Fx", "/a?file=..", "/" + "x" * 400], ids=range(3))
def test_an_address_never_becomes_a_path(server, tmp_path, path):
    server.files[path] = BODY
    assert fetch(server.url + path).resolve().parent == (tmp_path / "downloads").resolve()


def test_other_protocols_are_refused(server):
    with pytest.raises(LoadError, match="https://"):
        fetch(server.url.replace("http", "ftp") + "/list")
    assert server.requests == []


def test_an_unusable_cache_names_the_setting(server, tmp_path):
    (tmp_path / "downloads").touch()
    with pytest.raises(LoadError, match="PANELHOUSE_CACHE"):
        fetch(f"{server.url}/list")


def test_a_gzipped_transfer_is_unpacked(server):
    server.files["/list"] = Reply(body=BODY, headers={"Content-Encoding": "gzip"})
    assert fetch(f"{server.url}/list").read_bytes() == b"APOE\nAPP\n"


@pytest.mark.parametrize(("name", "value"), [("SSL_CERT_FILE", "absent.pem"), ("HTTP_PROXY", "nonsense://127.0.0.1")])
def test_a_bad_setting_is_named(server, monkeypatch, name, value):
    for each in ("NO_PROXY", "no_proxy", "http_proxy"):
        monkeypatch.delenv(each, raising=False)
    monkeypatch.setenv(name, value)
    with pytest.raises(LoadError, match=name):
        fetch(f"{server.url}/list")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the program openssl")
def test_a_certificate_is_trusted_once_the_system_has_it(monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=synthetic -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with LoopbackGeo({"/list": BODY}, tls=tls) as server:
        server.install(monkeypatch, tmp_path)
        with pytest.raises(LoadError, match=r"is not trusted here.*SSL_CERT_FILE"):
            fetch(f"{server.url}/list")
        monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda self: self.load_verify_locations(certificate))
        assert fetch(f"{server.url}/list").read_bytes() == BODY
