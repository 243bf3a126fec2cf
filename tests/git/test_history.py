import os

import pytest

from deck_git.errors import DeckGitError
from deck_git.git.history import deepen_to_merge_base, fetch
from deck_git.git.repository import Repository
from deck_git.git.trees import merge_tree
from tests.support import Project


def grow(project, branch, count, parent=None):
    start = f"from {parent}\n" if parent else ""
    commits = (
        f"commit refs/heads/{branch}\ncommitter A <a@example.com> {1_700_000_000 + number} +0000\n"
        f"data {len(branch)}\n{branch}\n{'' if number else start}\n"
        for number in range(count)
    )
    project.git("fast-import", "--quiet", input="".join(commits))
    return project.git("rev-parse", branch)


def cloned(origin, path, *options):
    origin.git("clone", "-q", "--single-branch", *options, f"file://{origin.path}", path)
    return Project(path), Repository(path, os.environ)


@pytest.fixture
def fork(repo):
    fork = grow(repo, "old", 300)
    grow(repo, "main", 20, fork)
    grow(repo, "topic", 3, fork)
    return fork


def test_a_shallow_clone_is_deepened_only_as_far_as_the_merge_base(repo, fork, tmp_path):
    clone, repository = cloned(repo, tmp_path / "clone", "--depth=1")
    main, topic = (fetch(repository, "origin", f"refs/heads/{name}") for name in ("main", "topic"))
    with pytest.raises(DeckGitError, match="shallow"):
        merge_tree(repository, main, topic)
    deepen_to_merge_base(repository, "origin", main, topic)
    assert clone.git("merge-base", main, topic) == fork
    assert merge_tree(repository, main, topic) == repository.tree_of(main)
    assert int(clone.git("rev-list", "--count", main, topic)) < 100


def test_a_full_clone_never_becomes_shallow(repo, fork, tmp_path):
    clone, repository = cloned(repo, tmp_path / "clone")
    topic = fetch(repository, "origin", "refs/heads/topic")
    deepen_to_merge_base(repository, "origin", repository.commit("HEAD"), topic)
    assert clone.git("rev-parse", "--is-shallow-repository") == "false"
    assert clone.git("rev-list", "--count", topic) == "303"


def test_deepening_ends_for_unrelated_histories(repo, fork, tmp_path):
    grow(repo, "unrelated", 2)
    _, repository = cloned(repo, tmp_path / "clone", "--depth=1")
    main, other = repository.commit("HEAD"), fetch(repository, "origin", "refs/heads/unrelated")
    deepen_to_merge_base(repository, "origin", main, other)
    with pytest.raises(DeckGitError, match="no commit in common"):
        merge_tree(repository, main, other)


def test_a_ref_that_the_remote_lacks_is_none(repo, fork, tmp_path):
    assert fetch(cloned(repo, tmp_path / "clone")[1], "origin", "refs/heads/absent") is None
