"""The scope of a request: its anchor files and their companions."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import count

from deck_git.ask.preflight.hints import CHANGE, changes_hosts, faulty_files, hinted_files, related_files
from deck_git.ask.preflight.names import FLAGS, LEAD_IN, describing_word, named_files, new_name, removes
from deck_git.ask.subject import Subject
from deck_git.deck.layout import PREPARE, SCENARIOS, VARS
from deck_git.plan.plan import Action, PlannedFile, Question, is_workflow_path, is_yaml
from deck_git.plan.scope import is_component, is_scenario

WHICH_FILE = "target.file"

_EXISTING = r"\b(?:the|this|that|our|existing)\s+(?:\w+\s+)?(?:scenario|workflow|component|step)s?\b|기존"
_CHANGES = rf"{CHANGE}\b|수정|변경|바꿔|올려"
_ADDS_STEP = rf"{LEAD_IN}(?:add|insert|append)\s+(?:[\w-]+\s+){{0,3}}steps?\b|(?:단계|스텝)[을를]?\s*추가"
_NEW_SCENARIO = (
    r"\b(?:a|an|new)\s+(?:(?!(?:to|in|into|from|of|the)\b)[\w-]+\s+){0,3}(?:scenario|workflow)\b|새\s*시나리오"
)
_AS_EXAMPLE = r"\b(?:like|similar|based|same|copy|after|before|beside|besides|unlike|than|from|of)\b|처럼|참고"
_RUNS_ON_HOSTS = r"scenario\b|install|apply|시나리오|설치"
_FILLER = re.compile(
    r"an?|the|that|which|to|for|with|on|in|of|and|it|is|we|i|all|every|each|please|new|add|create|write|make|need|"
    r"want|scenario|workflow|air|gapped|airgapped|offline|hosts?|creates|\d+"
)


class Intent(StrEnum):
    CREATE = "create"
    EDIT = "edit"


def intent_of(request: str, subject: Subject) -> Intent:
    """For a request that does not say. It edits only if it clearly speaks of something that is there."""
    named = named_files(request, subject)
    if subject.empty or re.search(_NEW_SCENARIO, request, FLAGS):
        return Intent.CREATE
    if any(path in subject.files and removes(request, path) for path in named):
        return Intent.EDIT
    if any(is_scenario(path) and path not in subject.files for path in named):
        return Intent.CREATE
    changes = re.search(_CHANGES, request, FLAGS)
    there = any(path in subject.files and (changes or path not in (VARS, PREPARE)) for path in named)
    hinted = changes and (hinted_files(request, subject) or re.search(_EXISTING, request, FLAGS))
    adds_step = subject.workspace.scenarios and re.search(_ADDS_STEP, request, FLAGS)
    edits = there or hinted or adds_step or changes_hosts(request, subject) or faulty_files(request, subject)
    return Intent.EDIT if edits else Intent.CREATE


def planned_files(request: str, subject: Subject, intent: Intent, anchor: str | None) -> list[PlannedFile]:
    """Empty if only the user can tell which file is meant."""
    named = named_files(request, subject)
    if intent is Intent.CREATE or subject.empty:
        return _to_create(request, subject, named)
    # A new name that was read from the wording alone is weaker than a file that is really there.
    named = [path for path in named if path in subject.files or path.rpartition("/")[2] in request]
    if anchor and is_workflow_path(anchor):
        named.insert(0, anchor)
    choices = _choices(request, subject)
    return files_for(
        request, subject, named or faulty_files(request, subject) or (choices if len(choices) == 1 else [])
    )


def files_for(request: str, subject: Subject, paths: Sequence[str]) -> list[PlannedFile]:
    actions: dict[str, Action] = {}
    for path in paths:
        if path not in subject.files:
            actions[path] = "create"
        elif removes(request, path):
            actions[path] = "delete"
            actions |= {name: "create" for name in [new_name(request, path)] if name and name not in subject.files}
        else:
            actions[path] = "update"
    return [PlannedFile(path=path, action=action, purpose=_purpose(path, action)) for path, action in actions.items()]


def _purpose(path: str, action: Action) -> str:
    if action != "create":
        return "no longer wanted under this name" if action == "delete" else "changed as the request says"
    return "the scenario that does what is requested" if is_scenario(path) else "named by the request"


def _to_create(request: str, subject: Subject, named: list[str]) -> list[PlannedFile]:
    """Beside a new file, one that exists is an example to follow, or a component to import."""
    paths = [path for path in named if path not in (*subject.files, VARS, PREPARE)]
    wants_scenario = bool(re.search(_NEW_SCENARIO, request, FLAGS))
    if not any(map(is_scenario, paths)):
        there = [path for path in named if path in subject.files and is_scenario(path)]
        paths += [] if wants_scenario and re.search(_AS_EXAMPLE, request, FLAGS) else there[:1]
    if not paths and not wants_scenario:
        paths = [path for path in named if is_component(path) and path.rpartition("/")[2] in request]
        paths += [PREPARE] if PREPARE in named and not re.search(_RUNS_ON_HOSTS, request, FLAGS) else []
    files = files_for(request, subject, paths)
    if not any(map(is_scenario, paths)) and (not paths or wants_scenario or subject.empty):
        path = _free_name(request, subject)
        files.insert(0, PlannedFile(path=path, action="create", purpose=_purpose(path, "create"), renamable=True))
    return files


def _free_name(request: str, subject: Subject) -> str:
    """Deck runs `apply` when no scenario is named, so the first one is called that."""
    words = [word for word in re.findall(r"[a-z0-9]{1,20}", request[:300].lower()) if not _FILLER.fullmatch(word)]
    # The dry run takes a scenario with a role in its name as meant for that role alone.
    roles = {word for role in subject.analysis.dry_run.fleet.roles for word in re.findall(r"[a-z0-9]+", role.lower())}
    stem = "-".join([word for word in words if word.removesuffix("s") not in roles][:3]) or "new"
    stem = describing_word(request) or (stem if subject.workspace.scenarios else "apply")
    paths = (f"{SCENARIOS}/{stem}{f'-{number}' if number > 1 else ''}.yaml" for number in count(1))
    return next(path for path in paths if path not in subject.files)


def _choices(request: str, subject: Subject) -> list[str]:
    scenarios = [path for path in subject.files if is_scenario(path)]
    hinted = hinted_files(request, subject)
    if len(hinted) == 1 and not (len(scenarios) == 1 and hinted[0] in companions(subject, scenarios)):
        return hinted
    found = scenarios if len(scenarios) == 1 else hinted or scenarios or list(filter(is_yaml, subject.files))
    return list(filter(is_workflow_path, found))


def which_file(request: str, subject: Subject) -> Question:
    return Question(id=WHICH_FILE, question="Which file should change?", options=tuple(_choices(request, subject)))


def with_alternatives(file: PlannedFile, request: str, subject: Subject) -> PlannedFile:
    """A request that speaks of no scenario, such as "add socat to the packages", may be about what is there."""
    if not file.renamable or subject.empty or re.search(r"scenario|workflow|시나리오|워크플로", request, FLAGS):
        return file
    paths = dict.fromkeys((*related_files(request, subject), VARS, *companions(subject, [VARS])))
    return file.model_copy(update={"instead": tuple(path for path in paths if path in subject.files)})


def also_meant(request: str, subject: Subject, files: Sequence[PlannedFile]) -> list[str]:
    """Companions that only the wording gives: what reads a variable, or imports a component that is split."""
    paths = {file.path for file in files}
    if any(map(is_scenario, paths)):
        return []
    if re.search(r"\b(?:split|extract)\b|분리|나눠", request, FLAGS):
        importers = (each for each in subject.workspace.scenarios if not paths.isdisjoint(subject.imported_by(each)))
        return [path for each in importers if is_workflow_path(path := subject.name(each.document.path))]
    is_named = any(path in subject.files for path in named_files(request, subject))
    return [] if is_named and not re.search(r"\brename\b|이름", request, FLAGS) else related_files(request, subject)


def companions(subject: Subject, anchors: Sequence[str], deleted: Sequence[str] = ()) -> tuple[str, ...]:
    """What may change along with the anchors. Another scenario never does, unless it imports what is deleted."""
    found = dict.fromkeys((VARS, PREPARE, *_around(subject, anchors, deleted)))
    return tuple(path for path in found if path not in anchors and is_workflow_path(path))


def _around(subject: Subject, anchors: Sequence[str], deleted: Sequence[str]) -> Iterator[str]:
    workspace = subject.workspace
    # With no scenario in the plan and just one in the workspace, that is the one whose parts are meant.
    sole = len(workspace.scenarios) == 1 and anchors and not any(map(is_scenario, anchors))
    for workflow in workspace.workflows:
        path, imported = subject.name(workflow.document.path), subject.imported_by(workflow)
        if sole or path in anchors or workflow is workspace.prepare:
            yield from (path, *imported)
        elif not set(deleted).isdisjoint(imported):
            yield path
