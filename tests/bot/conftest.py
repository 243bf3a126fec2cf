import shutil

import pytest

from tests.bot.gitea import running_gitea
from tests.bot.github import REPOSITORY, GitHub
from tests.bot.site import Site
from tests.workflows import workspace


@pytest.fixture
def github(tmp_path):
    github = GitHub(tmp_path / "github")
    yield github
    github.close()


@pytest.fixture
def empty_site(tmp_path, github, model_server):
    site = Site(tmp_path, github.url, f"{github.url}/{REPOSITORY}.git", "token-of-{}".format)
    site.model_env = model_server.env
    # Only the bot has to go through HTTP, which is slower.
    site.remote = github.bare.as_uri()
    return site


@pytest.fixture
def site(empty_site):
    empty_site.push("main", workspace())
    return empty_site


@pytest.fixture(scope="session")
def gitea():
    if not shutil.which("gitea"):
        pytest.skip("gitea is not on PATH; .ci/run installs it")
    with running_gitea() as (url, tokens):
        yield url, tokens
