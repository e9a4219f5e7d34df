import pytest

from tests.loopback_geo import LoopbackGeo


@pytest.fixture(autouse=True)
def geo(monkeypatch, tmp_path):
    """Every test's GEO is on loopback, whether or not it means to download."""
    with LoopbackGeo() as server:
        server.pauses = server.install(monkeypatch, tmp_path / "cache")
        yield server
