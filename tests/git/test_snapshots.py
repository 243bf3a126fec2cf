import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deck_git.deck.layout import workspaces_below
from deck_git.errors import UnreadableError
from deck_git.git.repository import GitError, Repository
from deck_git.git.snapshots import Commit, Index, WorkingTree
from deck_git.snapshot import MAX_FILE_BYTES, Entry, Overlay
from tests.support import Project
from tests.workflows import COMPONENT, VARS, workspace


def index(project, **env):
    return Index(Repository(project.path, os.environ | env))


def head(project):
    return Commit(Repository(project.path, os.environ), project.git("rev-parse", "HEAD"))


both = pytest.mark.parametrize("snapshot_of", [index, head])
NAMES = st.sampled_from(["a", "a.b", "a-b", "a0", "a b", "workflows", "workflows2", "설치", "t\tab", "n\nl", '"', "*"])


@settings(max_examples=15)
@given(st.sets(st.lists(NAMES, min_size=1, max_size=4).map("/".join), max_size=12))
def test_the_index_and_a_commit_hold_what_was_added(tmp_path_factory, paths):
    files = {path: path.encode() for path in paths if not any(other.startswith(path + "/") for other in paths)}
    project = Project(tmp_path_factory.mktemp("repo"))
    project.git("init", "-q")
    project.commit(files)
    for snapshot in (index(project), head(project)):
        assert {path: snapshot.read(path) for path in snapshot.paths("")} == files
        named = {path for path in snapshot.folders_named("workflows") if snapshot.entry(path) is Entry.FOLDER}
        assert named == Overlay(files).folders_named("workflows")


@both
def test_a_name_that_is_not_utf8_is_read(repo, snapshot_of):
    name = os.fsdecode(b"\xbc\xb3\xc4\xa1.yaml")
    repo.commit({name: "x"})
    assert snapshot_of(repo).read(name) == b"x"


@both
def test_a_file_past_the_limit_is_refused_and_the_next_is_still_read(repo, snapshot_of):
    repo.commit({"big": bytes(MAX_FILE_BYTES + 1), "small": "x"})
    snapshot = snapshot_of(repo)
    with pytest.raises(UnreadableError, match="4 MiB"):
        snapshot.read("big")
    assert snapshot.read("small") == b"x"


@both
def test_links_are_followed_inside_the_snapshot(repo, snapshot_of):
    for name, target in {"a-link": "real/file", "out": "../secret", "z-link": "real"}.items():
        (repo.path / name).symlink_to(target)
    repo.commit({"real/file": "committed"})
    repo.write({"real/file": "on disk"})
    snapshot = snapshot_of(repo)
    assert snapshot.links() == ["a-link", "out", "z-link"]
    assert snapshot.read("a-link") == snapshot.read("z-link/file") == b"committed"
    with pytest.raises(UnreadableError, match="out of the repository"):
        snapshot.read("out")


@both
def test_a_submodule_is_not_a_file(repo, snapshot_of):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    repo.git("commit", "-qm", "Add a submodule")
    with pytest.raises(UnreadableError, match="submodule"):
        snapshot_of(repo).read("module")


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_file_that_is_only_intended_is_absent_and_an_empty_one_is_there(folder, object_format):
    folder.git("init", "-q", f"--object-format={object_format}")
    folder.write({"empty": "", "new/intended": "text"})
    folder.git("add", "empty")
    folder.git("add", "-N", "new/intended")
    snapshot = index(folder)
    assert dict(snapshot.entries("")) == {"empty": Entry.FILE}
    assert snapshot.read("empty") == b""
    assert "git add new/intended" in snapshot.why_absent("new/intended")


def test_the_hint_for_an_ignored_file_forces_it(repo):
    repo.write({".gitignore": "*.yaml", "my file.yaml": ""})
    assert "git add -f 'my file.yaml'" in index(repo).why_absent("my file.yaml")
    assert index(repo).why_absent("nowhere.yaml") is None


def test_an_unmerged_file_says_so(repo):
    repo.commit({"file": "base", "other": "fine"})
    repo.git("switch", "-qc", "side")
    repo.commit({"file": "side"})
    repo.git("switch", "-q", "main")
    repo.commit({"file": "main"})
    repo.run("git", "merge", "side")
    snapshot = index(repo)
    assert snapshot.paths("") == ["file", "other"]
    with pytest.raises(UnreadableError, match="merge conflict"):
        snapshot.read("file")


def test_the_index_is_the_one_that_the_variable_names(repo):
    repo.commit({"file": "first"})
    other = {"GIT_INDEX_FILE": str(repo.path / ".git/other")}
    repo.write({"file": "second"}).git("add", "file", env=other)
    assert (index(repo).read("file"), index(repo, **other).read("file")) == (b"first", b"second")


@pytest.mark.parametrize("command", ["update-index --split-index", "sparse-checkout set --cone --sparse-index docs"])
def test_a_split_or_sparse_index_is_read_whole(repo, command):
    repo.commit(workspace("site/") | {"docs/a": "a"})
    repo.git(*command.split())
    snapshot = index(repo)
    assert workspaces_below(snapshot) == ["site"]
    assert snapshot.read(f"site/{VARS}") == b"dataDir: /var/lib/site\n"


@pytest.fixture
def partial(repo, tmp_path):
    repo.commit(workspace() | {"large": "not wanted"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--no-checkout", "--filter=blob:none", f"file://{repo.path}", tmp_path / "partial")
    return Project(tmp_path / "partial")


def test_a_partial_clone_fetches_only_the_workspace_and_only_once(partial):
    for _ in range(2):
        snapshot = head(partial)
        snapshot.prefetch(workspace())
        assert {path: snapshot.read(path).decode() for path in workspace()} == workspace()
    assert len(list(partial.path.glob(".git/objects/pack/*.pack"))) == 2
    assert partial.git("rev-list", "--objects", "--missing=print", "HEAD").count("?") == 1


def test_a_partial_clone_that_lost_its_remote_gives_gits_reason(partial):
    partial.git("remote", "set-url", "origin", partial.path / "gone")
    snapshot = head(partial)
    snapshot.prefetch(workspace())
    with pytest.raises(GitError, match="gone"):
        snapshot.read(COMPONENT)


def test_ignored_folders_are_not_searched_unless_one_starts_there(repo):
    repo.write(workspace("site/") | workspace("build/copy/") | {".gitignore": "build/\n"})
    tree = WorkingTree(Repository(repo.path, os.environ))
    assert workspaces_below(tree) == ["site"]
    assert workspaces_below(tree, "build") == ["build/copy"]
