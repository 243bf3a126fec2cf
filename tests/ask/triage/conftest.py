import pytest

from tests.ask.triage.site import Site


@pytest.fixture
def site(repo):
    return Site(repo)
