import pytest

from deck_git.errors import DeckGitError
from deck_git.snapshot import Overlay


@pytest.mark.parametrize("path", ["/", "/vars.yaml", "//etc/workflows/vars.yaml"])
@pytest.mark.parametrize("content", [b"a: 1\n", None])
def test_an_overlay_refuses_an_absolute_path(path, content):
    with pytest.raises(DeckGitError, match="is an absolute path"):
        Overlay({path: content})
