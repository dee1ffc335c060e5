import pytest
from support.miniature_book import miniature_book


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("TRUEGAIN_STUDIES_DIR", raising=False)
    monkeypatch.setattr("truegain.publishing.pipeline.render.software_digest", lambda: "software")
    monkeypatch.chdir(tmp_path)
    return miniature_book(tmp_path)
