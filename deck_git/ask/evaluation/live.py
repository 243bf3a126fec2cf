"""Gives a model an authoring exercise, and scores the files that it leaves. What it says of them counts for nothing."""

import re
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pydantic import Field

from deck_git.agent.outcome import Ending, Spent
from deck_git.agent.session import Model
from deck_git.ask.authoring import author
from deck_git.ask.evaluation.cases import Data, read_cases, site_files
from deck_git.ask.preflight.plans import code_plan
from deck_git.ask.subject import Subject
from deck_git.deck.catalog import KINDS
from deck_git.deck.spelling import listed
from deck_git.errors import DeckGitError
from deck_git.lint.judge import judge
from deck_git.lint.preview import Machine, PreviewStep, preview
from deck_git.plan.contract import contract
from deck_git.plan.plan import Family, Plan
from deck_git.settings import FAMILIES
from deck_git.snapshot import Overlay

_HOSTS = ("cp-1", "worker-1", "worker-2")


class StepWanted(Data):
    """A step of one of these kinds runs on exactly these machines. Each pattern matches one `field=value` of it."""

    kinds: tuple[str, ...]
    spec: tuple[str, ...] = ()
    scenario: str = "apply"
    hosts: tuple[str, ...] = _HOSTS
    family: Family | None = None
    after: str | None = None  # a kind

    def __str__(self) -> str:
        spec = f" with {listed(self.spec)}" if self.spec else ""
        return f"{listed(self.kinds, 'or')}{spec}{f' after {self.after}' if self.after else ''}"


class Exercise(Data):
    request: str
    files: dict[str, str] = Field(default_factory=dict)
    steps: tuple[StepWanted, ...] = ()
    texts: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # patterns that a file must match
    may_change: tuple[str, ...] = ()  # ids of steps; every other step must still do what it did


class Score(NamedTuple):
    faults: list[str]
    ending: Ending | None
    spent: Spent
    seconds: float
    provider_failure: str | None


def exercises() -> dict[str, Exercise]:
    return read_cases("exercises.yaml", Exercise)


def score(exercise: Exercise, model: Model) -> Score:
    start = Subject(Overlay(site_files(exercise.files)))
    plan, started = code_plan(start, exercise.request), time.monotonic()
    authored = author(start, plan, model)
    if authored.ending is Ending.INTERRUPTED:
        raise KeyboardInterrupt
    seconds, end = time.monotonic() - started, Subject(Overlay(authored.files, start.snapshot))
    faults = list(_refusals(plan, start, end)) or list(dict.fromkeys(_shortfalls(exercise, start, end)))
    failure = authored.text if authored.ending is Ending.MODEL_FAILED else None
    return Score(faults, authored.ending, authored.spent, seconds, failure)


def _refusals(plan: Plan, start: Subject, end: Subject) -> Iterator[str]:
    """With no base, so a fault that the exercise starts with must be mended."""
    verdict = judge(end.snapshot, [""], demand=contract(plan, start.snapshot))
    return (f"{finding.path}:{finding.line}: [{finding.rule}] {finding.message}" for finding in verdict.blocking)


def _shortfalls(exercise: Exercise, start: Subject, end: Subject) -> Iterator[str]:
    for wanted in exercise.steps:
        yield from _misplaced(wanted, end)
    for path, patterns in exercise.texts.items():
        text = (end.snapshot.read(path) or b"").decode()
        yield from (f"{path} does not match {pattern}" for pattern in patterns if not re.search(pattern, text))
    for workflow in start.workspace.workflows:
        for machine in _machines(workflow.name):
            now = [(step.kind, _with_defaults(step)) for step in _running(end, workflow.name, machine)]
            for step in _running(start, workflow.name, machine):
                if step.id not in exercise.may_change and (step.kind, _with_defaults(step)) not in now:
                    yield f"{workflow.name}: step {step.id} no longer does what it did"


def _misplaced(wanted: StepWanted, subject: Subject) -> Iterator[str]:
    for machine in _machines(wanted.scenario):
        should = machine.host in (None, *wanted.hosts) and wanted.family in (None, machine.family)
        if _has(wanted, _running(subject, wanted.scenario, machine)) != should:
            where = f" on {machine.host} ({machine.family})" if machine.host else ""
            yield f"{wanted.scenario}: {wanted} {'must' if should else 'must not'} run{where}"
            return


def _machines(workflow: str) -> list[Machine]:
    return [Machine()] if workflow == "prepare" else [Machine(host, family) for host in _HOSTS for family in FAMILIES]


def _running(subject: Subject, workflow: str, machine: Machine) -> list[PreviewStep]:
    try:
        return [step for step in preview(subject.analysis, workflow, machine).steps if step.runs]
    except DeckGitError:  # there is no such scenario
        return []


def _has(wanted: StepWanted, steps: list[PreviewStep]) -> bool:
    for at, step in enumerate(steps):
        fields = list(_fields("", _with_defaults(step)))
        fits = all(any(re.fullmatch(pattern, field, re.DOTALL) for field in fields) for pattern in wanted.spec)
        if step.kind in wanted.kinds and fits and wanted.after in (None, *(each.kind for each in steps[:at])):
            return True
    return False


def _with_defaults(step: PreviewStep) -> dict[str, object]:
    shapes = KINDS[step.kind].spec.get("properties", {})
    given = step.spec if isinstance(step.spec, dict) else {}
    return {name: shape["default"] for name, shape in shapes.items() if "default" in shape} | given


def _fields(name: str, value: object) -> Iterator[str]:
    """Such as `source.url=…`. The items of a list all have its name."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _fields(f"{name}.{key}" if name else key, item)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(name, item)
    else:
        yield f"{name}={str(value).lower() if isinstance(value, bool) else value}"
