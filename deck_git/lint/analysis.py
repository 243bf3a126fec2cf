"""Runs every rule on one workspace, and gathers the problems that have one cause."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from deck_git.deck.document import Document
from deck_git.deck.layout import SETTINGS
from deck_git.deck.spread import Targets
from deck_git.deck.walk import DryRun
from deck_git.deck.workflow import Workflow
from deck_git.deck.workspace import Workspace, vars_file
from deck_git.lint.finding import Finding, Severity, Stage
from deck_git.lint.ignores import Ignore, ignores_in
from deck_git.lint.registry import load_rules
from deck_git.lint.rules import CHECKS, FORMAT_CHECKS, RULES, Problem
from deck_git.lint.settings_file import SettingsFile, can_be_silenced, dangling, read_settings
from deck_git.masking import Masker, secrets_in
from deck_git.snapshot import Snapshot

_LONGEST_LINE = 2000


class Options(NamedTuple):
    strict: bool = False
    vars_files: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    rules_from_base: bool = False
    only: str = ""  # the one workflow to load: enough for its effect, but not for a verdict


class Sighting(NamedTuple):
    """A problem in one workflow, with the weight that it has there."""

    problem: Problem
    stage: Stage
    severity: Severity
    workflow: Workflow | None
    targets: Targets


Cause = list[Sighting]


class Analysis:
    """Loads and walks at once. Rules run when `causes` is first asked for."""

    def __init__(
        self, snapshot: Snapshot, root: str, options: Options = Options(), settings: SettingsFile | None = None
    ) -> None:
        load_rules()
        self.options = options
        self._shown: dict[Document, list[str]] = {}
        self.settings_file = settings or read_settings(snapshot, root)
        self.workspace = Workspace(snapshot, root, self.settings_file.settings, options.vars_files, options.only)
        self._format = [problem for check in FORMAT_CHECKS for problem in check(self.workspace)]
        self.dry_run = DryRun(self.workspace, dict(options.variables), [problem.place for problem in self._format])

    @cached_property
    def masker(self) -> Masker:
        written = self.workspace.secrets | secrets_in(dict(self.options.variables))
        if not written:
            return Masker()
        from deck_git.lint.reworked import reworked_secrets

        return Masker([*written, *reworked_secrets(self.dry_run, Masker(written))])

    def rejected(self, workflow: Workflow) -> list[Problem]:
        """What stage `format` finds in a workflow and the components that it imports."""
        return [each for each in _root_causes(self._format) if workflow in self._readers.get(each.place.document, ())]

    def why_no_variables(self) -> str | None:
        """Why the settings or the vars files cannot be used, if so."""
        variables = self.workspace.variables
        problems = [*self.settings_file.problems]
        if not variables.readable:
            problems += (problem for problem in self._format if problem.place.document in variables.documents)
        if problems:
            return f"{problems[0].place}: {problems[0].message}"
        if variables.unusable:
            return f"vars.yaml: hosts.{variables.hosts[variables.unusable[0]]} is not a map"
        return None if variables.readable else "the vars files cannot be read"

    @cached_property
    def ignores(self) -> list[Ignore]:
        return [ignore for document in self.workspace.documents for ignore in ignores_in(document)]

    @cached_property
    def causes(self) -> list[Cause]:
        later = [*self.settings_file.problems, *dangling(self.settings_file, self.workspace)]
        later += (problem for check in CHECKS for problem in check(self.dry_run))
        return self.gather(_root_causes(self._format), later)

    def gather(self, format: Iterable[Problem], later: Iterable[Problem]) -> list[Cause]:
        causes: dict[object, Cause] = {}
        sightings = [each for problem in format for each in self._format_sightings(problem)]
        for sighting in sightings + [each for problem in later for each in self._sightings(problem)]:
            problem = sighting.problem
            causes.setdefault((problem.rule, problem.place._replace(step=None), problem.cause), []).append(sighting)
        return list(causes.values())

    @cached_property
    def _readers(self) -> dict[Document, list[Workflow | None]]:
        readers: dict[Document, list[Workflow | None]] = {}
        for workflow in self.workspace.sequences:
            for document in {workflow.document, *(via.component.document for via in workflow.imports if via.component)}:
                readers.setdefault(document, []).append(workflow)
        return readers

    def _format_sightings(self, problem: Problem) -> Iterator[Sighting]:
        for workflow in (problem.workflow,) if problem.workflow else self._readers.get(problem.place.document, [None]):
            if workflow is None or workflow.role:
                yield Sighting(problem, Stage.FORMAT, Severity.BLOCKING, workflow, 0)
            else:  # Deck never reads a component that nothing imports, so it cannot fail there yet.
                yield Sighting(problem, Stage.DRY_RUN, _out_of_the_way(problem), workflow, 0)

    def _sightings(self, problem: Problem) -> Iterator[Sighting]:
        rule, workflow = RULES[problem.rule], problem.workflow
        stage = Stage.DRY_RUN if rule.stage is Stage.FORMAT else rule.stage
        severity, targets = problem.severity or rule.severity, problem.targets
        if workflow is None or severity is Severity.ADVISORY:
            yield Sighting(problem, stage, severity, workflow, targets)
            return
        meant = self.dry_run.walk_of[workflow].meant if workflow.role else 0
        if targets & meant or (meant and not targets):
            yield Sighting(problem, stage, severity, workflow, targets & meant)
        if targets & ~meant or not meant:
            yield Sighting(problem, stage, _out_of_the_way(problem), workflow, targets & ~meant)

    def finding(self, cause: Cause, overrides: Mapping[str, str]) -> Finding | None:
        """None if its rule is switched off."""
        worst = gravest(cause)
        problem, stage, severity, workflow, _ = worst[0]
        if problem.rule in overrides and stage is not Stage.FORMAT and can_be_silenced(problem.rule):
            if overrides[problem.rule] == "off":
                return None
            severity = Severity(overrides[problem.rule])
        hint = _hint(worst[0]) if severity is Severity.ADVISORY else problem.hint
        targets = 0
        for sighting in worst:
            targets |= sighting.targets
        document, span, mask = problem.place.document, problem.place.span, self.masker.mask
        line, column = document.position(span.start)
        source = "" if problem.secret else self._shown_lines(document)[line - 1][:_LONGEST_LINE].rstrip("\r")
        return Finding(
            problem.rule,
            Severity.BLOCKING if self.options.strict else severity,
            stage,
            document.path,
            line,
            column,
            mask(problem.message[:_LONGEST_LINE]),
            hint and mask(hint[:_LONGEST_LINE]),
            step=problem.place.step,
            scenario=workflow.name if workflow and workflow.role == "apply" else None,
            hosts=self.dry_run.fleet.names(targets),
            source=source,
            width=max(1, min(span.end - span.start, len(source) - column + 1)),
            fix=problem.fix,
        )

    def _shown_lines(self, document: Document) -> list[str]:
        """With a star for each character of a secret, so that columns stay."""
        if document not in self._shown:
            parts, done = [], 0
            for start, end, _ in self.masker.spans(document.text):
                parts += [document.text[done:start], re.sub(r"[^\n]", "*", document.text[start:end])]
                done = end
            self._shown[document] = ("".join(parts) + document.text[done:]).split("\n")
        return self._shown[document]


def analyse(snapshot: Snapshot, root: str, options: Options = Options()) -> Analysis:
    """Once for each tree: its verdict, its effect and its secrets are often all wanted."""
    key = (root, options._replace(rules_from_base=False))
    if key not in snapshot.derived:
        snapshot.derived[key] = Analysis(snapshot, *key)
    analysis: Analysis = snapshot.derived[key]
    return analysis


def analyse_other(snapshot: Snapshot, root: str, options: Options = Options()) -> Analysis:
    """Of a tree to compare with, which may lack the `-f` files."""
    present = tuple(name for name in options.vars_files if vars_file(snapshot, root, name))
    return analyse(snapshot, root, options._replace(vars_files=present))


def gravest(cause: Cause) -> Cause:
    """The sightings that block, or all if none does."""
    return [sighting for sighting in cause if sighting.severity is Severity.BLOCKING] or cause


def _out_of_the_way(problem: Problem) -> Severity:
    """A fault where no host is meant to go is advice. What cannot be checked at all blocks even there."""
    unchecked = problem.rule in ("limit", "var-cycle", "file-unreadable", "conflict-marker")
    return Severity.BLOCKING if unchecked else Severity.ADVISORY


def _hint(sighting: Sighting) -> str | None:
    """Where the scenario is not meant to run, the likely mend is to say so."""
    problem, workflow = sighting.problem, sighting.workflow
    softened = sighting.severity is not (problem.severity or RULES[problem.rule].severity)
    if not (softened and workflow and workflow.role == "apply"):
        return problem.hint
    why = f"by its name, {workflow.name} is not meant to run there; to settle who runs it, set scenarios in {SETTINGS}"
    return f"{why}. Otherwise: {problem.hint}" if problem.hint else why


def _root_causes(problems: list[Problem]) -> list[Problem]:
    """YAML reads an unquoted single brace as a map or not at all, which is no second mistake."""
    braces = {(each.place.document, each.place.line) for each in problems if each.rule == "single-brace"}
    follows = ("invalid-value", "yaml-syntax", "unknown-field", "missing-field")
    return [
        each
        for each in problems
        if not (braces and each.rule in follows and (each.place.document, each.place.line) in braces)
    ]
