"""Recursive deletes that take far more, or less, than their author meant."""

from collections.abc import Iterator

from deck_git.deck.field import Field
from deck_git.deck.run import RunStep
from deck_git.deck.values import Value
from deck_git.lint.facts.shell import Call, as_path, question
from deck_git.lint.finding import Severity
from deck_git.lint.rules import Problem, step_rule

_KINDS = ("ResetKubeadm", "ConfigureRepository", "Command", "WaitForCommand")
_SYSTEM_FOLDERS = "/bin /boot /etc /home /lib /lib64 /opt /root /sbin /srv /usr /usr/bin /usr/lib /var /var/lib"
_CHECK_VARIABLES = "if a variable is part of the path, it is empty here"


@step_rule("deletes-root", Severity.BLOCKING, *_KINDS)
def deletes_root(step: RunStep) -> Iterator[Problem]:
    """A recursive delete's path renders to `/`, most often because a variable in it is empty. In a branch of a script
    this is advice.

     - {id: reset, kind: ResetKubeadm, spec: {force: true, removePaths: ["/{{ .vars.dataDir }}"]}}
    @@ vars.yaml
    -dataDir: ""
    +dataDir: data/etcd
    """
    for field, path, sure in _alarming_deletes(step):
        if path == "/":
            message = f"{'deletes' if sure else 'may delete'} / and everything below it"
            yield Problem(step.place(field), message, _CHECK_VARIABLES, severity=None if sure else Severity.ADVISORY)


@step_rule("risky-delete", Severity.ADVISORY, *_KINDS)
def risky_delete(step: RunStep) -> Iterator[Problem]:
    """A recursive delete's path is empty, so that nothing is deleted, or is a folder that the system needs. Most often
    a variable in the path is empty.

     - {id: reset, kind: ResetKubeadm, spec: {force: true, removePaths: ["/var/lib/{{ .vars.store }}"]}}
    @@ vars.yaml
    -store: ""
    +store: etcd
    """
    for field, path, sure in _alarming_deletes(step):
        if path != "/" and sure:
            message = f"deletes all of {path}" if path else "the path to delete is empty, so nothing is deleted"
            yield Problem(step.place(field), message, _CHECK_VARIABLES)


def _alarming_deletes(step: RunStep) -> Iterator[tuple[Field, str, bool]]:
    """Each field that deletes the root, a system folder or "", and whether it is sure to."""
    command = step.spec["command"]
    yield from ((command, path, sure) for path, sure in _removals.ask(command))
    expands = step.kind.name == "ConfigureRepository"
    for touch in step.touches():
        if touch.verb == "deletes-tree" and (path := touch.field.through(_alarming, expands)) is not None:
            yield touch.field, path, True


@question("rm", matters=lambda word: word.startswith("-") or _alarming(word, True))
def _removals(call: Call) -> Iterator[tuple[str, bool]]:
    if not call.has("rR", "--recursive"):
        return
    for word in call.operands or [""]:
        if (path := _alarming(word, True)) is not None and word == word.strip():
            # With no shell to expand it, /* is the name of one file.
            yield path, call.sure and (word in call.patterns or "*" not in word)


def _alarming(value: Value, expands: bool) -> str | None:
    path = as_path(value)
    while expands and path.endswith("/*"):
        path = path.removesuffix("/*") or "/"
    return path if path in ("", "/", *_SYSTEM_FOLDERS.split()) else None
