"""Fetches as much history as a job needs. A full clone never becomes shallow."""

import os

from deck_git.git.repository import Repository

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
_FIRST_DEEPENING = 16


def refs(repository: Repository, remote: str, *patterns: str) -> dict[str, str]:
    """The commit that each matching ref of a remote names now."""
    listed = (line.split("\t") for line in repository.text("ls-remote", "--", remote, *patterns).split("\n") if line)
    return {name: commit for commit, name in listed}


def fetch(repository: Repository, remote: str, ref: str) -> str | None:
    """Bring what a remote's ref, such as `refs/pull/7/head`, names now. Returns its id, or None with no such ref."""
    commit = refs(repository, remote, ref).get(ref)
    return commit and fetch_commit(repository, remote, commit)


def fetch_commit(repository: Repository, remote: str, commit: str) -> str:
    """Bring one commit by its id: alone into a shallow clone, with its history into a full one."""
    if not repository.find_commit(commit):
        depth = ["--depth=1"] if _cut_at(repository) else []
        repository.run(*_FETCH, *depth, "--", remote, commit)
    return repository.commit(commit)


def fetch_history(repository: Repository, remote: str, commit: str) -> None:
    """Bring all that led to a commit."""
    if _cut_at(repository):
        repository.run(*_FETCH, "--unshallow", "--", remote, commit)


def deepen_to_merge_base(repository: Repository, remote: str, ours: str, theirs: str) -> None:
    """Deepen a shallow clone until it holds all that two commits do not share, and so their true merge base."""
    step = _FIRST_DEEPENING
    while not holds_merge_base(repository, ours, theirs):
        before = _cut_at(repository)
        repository.run(*_FETCH, f"--deepen={step}", "--", remote, ours, theirs)
        if _cut_at(repository) == before:  # the remote is shallow too
            return
        step *= 2


def holds_merge_base(repository: Repository, ours: str, theirs: str) -> bool:
    """False if history is cut before two commits meet. A shared commit that shows then may not be the newest."""
    cut = _cut_at(repository)
    return not cut or cut.isdisjoint(repository.text("rev-list", f"{ours}...{theirs}", "--").split())


def _cut_at(repository: Repository) -> set[str]:
    """The commits whose parents a shallow clone lacks."""
    try:
        with open(os.path.join(repository.common_dir, "shallow")) as file:
            return set(file.read().split())
    except FileNotFoundError:
        return set()
