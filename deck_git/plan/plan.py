"""What a change promises. A plan can be edited by hand or pushed, so every field is checked as it is read."""

import hashlib
import json
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from deck_git.deck.catalog import KINDS
from deck_git.deck.layout import WORKFLOWS, YAML_SUFFIXES

VERSION = 1
Action = Literal["create", "update", "delete"]
Family = Literal["debian", "rhel"]

_LONGEST_NAME, _LONGEST_PATH = 255, 1000


def _is_plain(path: str) -> bool:
    """Whether a path stays where it starts, and every file system takes it for what it seems."""
    names = path.split("/")
    hidden = re.compile(r"\.\.?|(?i:\.git|git~1)|.*[ .]|")
    fits = len(path) <= _LONGEST_PATH and path.isprintable() and not re.search(r'[\\:*?"<>|]', path)
    return fits and not any(hidden.fullmatch(name) or len(name.encode()) > _LONGEST_NAME for name in names)


def is_workflow_path(path: str) -> bool:
    """Whether a plan may name this path, which is relative to a workspace."""
    return _is_plain(path) and path.startswith(f"{WORKFLOWS}/")


def is_yaml(path: str) -> bool:
    return path.endswith(YAML_SUFFIXES)


def _workflow_path(path: str) -> str:
    if not is_workflow_path(path):
        raise ValueError(f"a planned file must be below {WORKFLOWS}/, with no `..` or special character")
    return path


def _root(path: str) -> str:
    if path and ({"", ".", ".."} & set(path.split("/")) or not path.isprintable()):
        raise ValueError("the workspace must be a folder inside the repository")
    return path


def _kind(name: str) -> str:
    if name not in KINDS:
        raise ValueError("there is no such step kind")
    return name


WorkflowPath = Annotated[str, AfterValidator(_workflow_path)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class PlannedFile(_Part):
    path: WorkflowPath
    action: Action
    purpose: str = ""
    renamable: bool = False  # nobody chose this new scenario's name, so another will do
    instead: tuple[WorkflowPath, ...] = ()  # nobody asked for a new scenario, so a change to these will do too


class Phase(_Part):
    role: str
    name: str
    purpose: str = ""


class Question(_Part):
    id: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9.-]{0,63}$")
    question: str
    options: tuple[str, ...] = ()
    answer: str | None = None


class HostsCheck(_Part):
    """At least this many listed hosts run a step of the planned scenarios."""

    type: Literal["hosts"]
    count: int = Field(ge=1)

    def __str__(self) -> str:
        return f"at least {self.count} of the hosts in vars.yaml run the planned scenarios"


class FamilyCheck(_Part):
    """The planned scenarios, and each promised step, are for this OS family."""

    type: Literal["os"]
    family: Family

    def __str__(self) -> str:
        return f"the planned scenarios run on {self.family}"


class StepCheck(_Part):
    """A step of this kind runs, on at least this many hosts."""

    type: Literal["step"]
    kind: Annotated[str, AfterValidator(_kind)]
    hosts: int = Field(default=1, ge=1)

    @property
    def in_prepare(self) -> bool:
        return "apply" not in KINDS[self.kind].roles

    def suits(self, family: str) -> bool:
        return KINDS[self.kind].family in (None, family)

    def __str__(self) -> str:
        return f"a step of kind {self.kind} runs" + (f" on at least {self.hosts} hosts" if self.hosts > 1 else "")


Check = Annotated[HostsCheck | FamilyCheck | StepCheck, Field(discriminator="type")]


class Plan(_Part):
    """Paths are relative to `workspace`, which is relative to the repository's top."""

    version: Literal[1]
    request: str
    revisions: tuple[str, ...] = ()  # what was asked for later, oldest first
    workspace: Annotated[str, AfterValidator(_root)] = ""
    author: Literal["code", "model"] = "code"  # of the summary, the purposes, the phases and the assumptions
    summary: str = ""
    files: tuple[PlannedFile, ...] = ()
    companions: tuple[WorkflowPath, ...] = ()  # may change too, and need not
    reuse: tuple[WorkflowPath, ...] = ()  # components that already do a part of it
    phases: tuple[Phase, ...] = ()
    facts: dict[str, str] = {}  # what is settled, by the id of the question that would ask it
    questions: tuple[Question, ...] = ()
    assumptions: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()

    @model_validator(mode="after")
    def _each_once(self) -> Self:
        for names in ([file.path for file in self.files], [question.id.lower() for question in self.questions]):
            if len(set(names)) < len(names):
                raise ValueError("a file or a question is listed twice")
        return self

    @property
    def open_questions(self) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if not (question.answer or "").strip())

    @property
    def wanted(self) -> str:
        """The request with its revisions."""
        return "\n\nThen: ".join((self.request, *self.revisions))

    @property
    def digest(self) -> str:
        """Names this content however it is laid out. Defaults are left out, so a new optional key changes none."""
        content = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(content.encode()).hexdigest()

    @property
    def short_digest(self) -> str:
        return self.digest[:12]

    def changed(self, **fields: object) -> "Plan":
        """A copy with other values, which are checked."""
        return Plan.model_validate(dict(self) | fields)
