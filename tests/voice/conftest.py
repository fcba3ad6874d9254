import pytest
from support.mock_api import MockApi
from support.voices import by_author, models, write_lab, write_voice


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The current folder, with a voice in `voice/` and a draft by the same hand."""
    monkeypatch.chdir(tmp_path)
    write_voice(tmp_path / "voice")
    (tmp_path / "draft.txt").write_text(by_author(415, "draft"), encoding="utf-8")
    return tmp_path


@pytest.fixture
def api(here):
    """A lab whose routes `mock` and `cheap` lead here. Set `api.models` to change the replies."""
    with MockApi(lambda request: server.models(request)) as server:
        server.models = models
        write_lab(here, server)
        yield server
