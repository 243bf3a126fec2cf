"""Has git make a merge commit out of the user's sight, then moves the user's branch to it in one step."""

import fcntl
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from deck_git.errors import DeckGitError
from deck_git.git.repository import GitError, Repository

# The others, such as post-merge, must not hear of a merge that may yet be refused.
_HOOKS_OF_A_MERGE_COMMIT = ("pre-merge-commit", "prepare-commit-msg", "commit-msg")
# Newer git also runs the hooks that its configuration names, wherever core.hooksPath points.
_NO_LATER_HOOKS = ("-c", "hook.post-checkout.enabled=false", "-c", "hook.post-merge.enabled=false")
# These override what the user's configuration may ask of every merge.
_WHOLE_MERGE = ("--quiet", "--commit", "--no-squash", "--no-autostash", "--no-edit")


@contextmanager
def one_at_a_time(repository: Repository) -> Iterator[None]:
    """Hold the repository's merge lock, which the kernel frees however this process ends."""
    with open(os.path.join(repository.common_dir, "deck-git-merge.flock"), "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DeckGitError("another merge is running in this repository; try again when it has ended") from None
        yield


def merge_commit(repository: Repository, ours: str, theirs: str, message: str) -> str:
    """Run `git merge` in a scratch worktree, with the user's identity, signing and hooks. Needs the lock.

    There is always a merge commit, for those to apply to, unless `merge.ff` is `only`.
    """
    linear = repository.ask("config", "merge.ff") == "only"
    if linear and not (repository.is_ancestor(ours, theirs) or repository.is_ancestor(theirs, ours)):
        raise DeckGitError("the branches have diverged and merge.ff is only. Nothing was changed; rebase, then merge")
    with _scratch(repository) as scratch:
        worktree = str(scratch / _worktree_name(scratch))
        hooks = ("-c", f"core.hooksPath={_relayed_hooks(repository, scratch / 'hooks')}", *_NO_LATER_HOOKS)
        repository.at(repository.folder).run(*hooks, "worktree", "add", "--quiet", "--detach", worktree, ours)
        git = repository.at(worktree)
        git.run(*hooks, "merge", *_WHOLE_MERGE, "--ff-only" if linear else "--no-ff", "-m", message, theirs)
        return git.text("rev-parse", "HEAD")


def fast_forward(repository: Repository, branch: str, expected: str | None, commit: str) -> None:
    """Move the current branch and its files. git keeps other uncommitted edits, and refuses if one is in the way."""
    if (repository.branch(), repository.find_commit("HEAD")) != (branch, expected):
        raise DeckGitError(f"{branch} moved, or was left, while the merge was judged. Nothing was merged; run it again")
    # Signatures were verified when the commit was made; this one is the user's own.
    options = ("--ff-only", "--no-overwrite-ignore", "--no-verify-signatures")
    try:
        # Stopped halfway, git would leave some of the files new and the index locked.
        repository.run("merge", *_WHOLE_MERGE, *options, commit, shielded=True)
    except GitError as error:
        raise DeckGitError(f"nothing was merged. Clear the way, then merge again. git says:\n{error.reason}") from error


@contextmanager
def _scratch(repository: Repository) -> Iterator[Path]:
    home = Path(repository.common_dir, "deck-git-merges")
    _clear(repository, home)  # what a merge that was killed left behind
    try:
        # The git of a killed merge may still be running, so its folder is not used again.
        yield home / str(os.getpid())
    finally:
        _clear(repository, home)


def _clear(repository: Repository, home: Path) -> None:
    # `git worktree remove` refuses a worktree that was killed half made, and `prune` would take the user's too.
    for scratch in home.glob("*"):
        shutil.rmtree(Path(repository.common_dir, "worktrees", _worktree_name(scratch)), ignore_errors=True)
        shutil.rmtree(scratch, ignore_errors=True)


def _worktree_name(scratch: Path) -> str:
    """git names its record of a worktree after the folder. No candidate or likely folder has this name."""
    return f"deck-git+merge+{scratch.name}"


def _relayed_hooks(repository: Repository, folder: Path) -> Path:
    """Scripts that call the user's hooks where they are, since a hook may look for files beside itself."""
    folder.mkdir(parents=True)
    own = repository.hooks_folder()
    for name in _HOOKS_OF_A_MERGE_COMMIT:
        if os.access(hook := os.path.join(own, name), os.X_OK):
            (folder / name).write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(hook)} "$@"\n'))
            (folder / name).chmod(0o755)
    return folder
