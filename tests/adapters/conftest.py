import pytest

from tests.support.model_stub import running_model


@pytest.fixture(scope="session")
def _model_server():
    with running_model() as stub:
        yield stub


@pytest.fixture
def model(_model_server, monkeypatch, tmp_path):
    """The scripted model, where every framework's OpenAI client looks for the real one."""
    for variable in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        monkeypatch.setenv(variable, _model_server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "stub")
    monkeypatch.setenv("CREWAI_STORAGE_DIR", str(tmp_path / "crewai"))
    _model_server.will()
    return _model_server
