import pytest

from deck_git.agent.config import Endpoint
from deck_git.agent.retries import Retries
from deck_git.agent.session import Model


@pytest.fixture
def waits():
    return []


@pytest.fixture
def progress():
    return []


@pytest.fixture
def model(model_server, tmp_path, waits, progress):
    return Model(
        Endpoint(model_server.url, "scripted", key="key-in-use-123"),
        records=tmp_path / "state" / "runs.jsonl",
        progress=progress.append,
        retries=Retries(sleep=waits.append),
    )


@pytest.fixture
def session(model):
    with model.session("test", ["hunter2-of-site"]) as session:
        yield session
