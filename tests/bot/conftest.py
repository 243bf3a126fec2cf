import shutil

import pytest

from tests.bot.gitea import running_gitea
from tests.bot.github import REPOSITORY, GitHub
from tests.bot.site import Site


@pytest.fixture
def github(tmp_path):
    github = GitHub(tmp_path / "github")
    yield github
    github.close()


@pytest.fixture
def empty_site(tmp_path, github):
    return Site(tmp_path, github.url, f"{github.url}/{REPOSITORY}.git", "token-of-{}".format)


@pytest.fixture(scope="session")
def gitea():
    if not shutil.which("gitea"):
        pytest.skip("gitea is not on PATH; .ci/run installs it")
    with running_gitea() as (url, tokens):
        yield url, tokens
