"""Reads a workspace's `.deck-git.yaml`, and reports what is wrong with it."""

import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from deck_git.deck.document import Document, Place, read_document
from deck_git.deck.layout import SETTINGS
from deck_git.deck.spelling import did_you_mean
from deck_git.deck.workspace import Workspace, vars_file
from deck_git.lint.finding import Severity
from deck_git.lint.format.explain import Subject
from deck_git.lint.format.files import flaws_of
from deck_git.lint.format.validation import violations
from deck_git.lint.rules import RULES, Problem, declare
from deck_git.settings import SCHEMA, Settings, settings_from
from deck_git.snapshot import Snapshot

INVALID = "settings-invalid"

declare(
    INVALID,
    Severity.BLOCKING,
    """`.deck-git.yaml` cannot be read, or names a rule, scenario, host or file that is not there. A setting that
silently did nothing would leave a wrong assumption in place.

@@ /.deck-git.yaml
-scenarios: {aply: {os: [rhel]}}
+scenarios: {apply: {os: [rhel]}}
""",
    fixed=True,
)


class SettingsFile(NamedTuple):
    settings: Settings
    document: Document | None = None
    problems: tuple[Problem, ...] = ()


def read_settings(snapshot: Snapshot, root: str) -> SettingsFile:
    """A file with problems gives the defaults."""
    document = read_document(snapshot, posixpath.join(root, SETTINGS))
    if document is None:
        return SettingsFile(Settings())
    written = {} if document.value is None else document.value
    found = (*flaws_of(document), *violations(SCHEMA, written, Subject(SETTINGS, Place(document))))
    problems = tuple(problem._replace(rule=INVALID) for problem in found)
    return SettingsFile(Settings() if problems else settings_from(written), document, problems)


def dangling(file: SettingsFile, workspace: Workspace) -> Iterator[Problem]:
    """Names in the settings that stand for nothing."""
    if file.document is None:
        return
    settings, root = file.settings, Place(file.document)
    for id in settings.rules:
        if id not in RULES:
            yield _unknown(root.key("rules", id), "rule", id, RULES)
        elif not RULES[id].can_be_silenced:
            yield Problem(root.key("rules", id), f"the severity of {id} cannot be changed", rule=INVALID)
    for index, name in enumerate(settings.vars_files):
        if not vars_file(workspace.snapshot, workspace.root, name):
            yield _unknown(root.at("varsFiles", index), "file in workflows/ named", name, ())
    scenarios, hosts = [each.name for each in workspace.scenarios], workspace.variables.hosts[1:]
    for pattern, who in settings.scenarios.items():
        if not _matches(pattern, scenarios):
            yield _unknown(root.key("scenarios", pattern), "scenario", pattern, scenarios)
        for index, host in enumerate(who.hosts if workspace.variables.readable else ()):
            if not _matches(host, hosts):
                yield _unknown(root.at("scenarios", pattern, "hosts", index), "listed host", host, hosts)


def _matches(pattern: str, names: list[str]) -> bool:
    return pattern in names or any(fnmatchcase(name, pattern) for name in names)


def _unknown(place: Place, what: str, name: str, names: Iterable[str]) -> Problem:
    return Problem(place, f"there is no {what} {name}", did_you_mean(name, names), rule=INVALID)
