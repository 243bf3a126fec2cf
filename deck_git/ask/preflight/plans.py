"""The plan that code can make, and how answers and later requests change a plan."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from deck_git.agent.untrusted import request_block, visible
from deck_git.ask.preflight import cluster
from deck_git.ask.preflight.files import (
    WHICH_FILE,
    Intent,
    also_meant,
    companions,
    files_for,
    intent_of,
    planned_files,
    which_file,
    with_alternatives,
)
from deck_git.ask.preflight.names import FLAGS, named_files, removes
from deck_git.ask.subject import Anchor, Subject
from deck_git.ask.suggest import shortlist
from deck_git.deck.spelling import did_you_mean, listed
from deck_git.errors import DeckGitError
from deck_git.masking import HIDDEN
from deck_git.plan.plan import Plan, PlannedFile, Question, is_workflow_path
from deck_git.plan.scope import is_scenario

T = TypeVar("T")

_MOST_FILES, _MOST_WORDS, _MOST_REUSED = 5, 400, 5
# A scenario that is named with one of these words does not take the place of the new one.
_BESIDES = (
    r"\b(?:too|also|as well|both|(?<!'d )(?<!would )like|similar|based on|same as|copy of|not|don't|leave)\b"
    r"|처럼|참고|에도|말고"
)
_SECRET_REMOVED = f"{HIDDEN} in the request stands for a secret, which is in no file: a secret Input step asks for it."


def code_plan(subject: Subject, request: str, intent: Intent | None = None, anchor: Anchor | None = None) -> Plan:
    """Needs no model. Without `intent`, the wording decides whether something is created or edited."""
    request = _cleaned(subject, request)
    for_cluster = cluster.builds_cluster(request)
    meant = intent or (Intent.EDIT if anchor else intent_of(request, subject))
    files = planned_files(request, subject, meant, anchor.path if anchor else None)
    if not (intent or for_cluster):
        files = [with_alternatives(file, request, subject) for file in files]
    plan = Plan(version=1, request=request, workspace=subject.root, reuse=_reusable(subject, request))
    if HIDDEN in request:
        plan = plan.changed(assumptions=[_SECRET_REMOVED])
    if not files:
        return plan.changed(questions=[which_file(request, subject)])
    plan = with_files(plan.changed(companions=also_meant(request, subject, files)), subject, files)
    if for_cluster and any(map(_is_new_scenario, files)):
        return _with_facts(plan, _overridden(cluster.facts_of(subject), cluster.facts_in(request)))
    return plan


def is_large(plan: Plan) -> bool:
    """Whether a person should read the plan before any file is written."""
    several_nodes = cluster.shape_of(plan.facts).kind in ("multi-node", "ha")
    return several_nodes or len(plan.files) > _MOST_FILES or len(plan.request.split()) > _MOST_WORDS


def with_files(plan: Plan, subject: Subject, files: Sequence[PlannedFile]) -> Plan:
    """The plan with these files too, and their companions."""
    every = {file.path: file for file in (*plan.files, *files)}
    deleted = [path for path, file in every.items() if file.action == "delete"]
    around = dict.fromkeys((*plan.companions, *companions(subject, list(every), deleted)))
    return plan.changed(files=list(every.values()), companions=[path for path in around if path not in every])


def widen(plan: Plan, subject: Subject, paths: Sequence[str], request: str = "") -> Plan:
    """The plan with these paths among its files."""
    planned = {file.path for file in plan.files}
    files = files_for(request, subject, paths)
    return with_files(plan, subject, [file for file in files if file.path not in planned or file.action == "delete"])


def amend(plan: Plan, subject: Subject, text: str) -> Plan:
    """What code can take from a later request: the files that it names, and what it says of the cluster."""
    text = _cleaned(subject, text)
    named = named_files(text, subject)
    plan = plan.changed(revisions=[*plan.revisions, text])
    request_block(plan.wanted)
    scenarios = list(filter(is_scenario, named))
    is_new = any(path not in subject.files for path in scenarios)
    if is_new or (not re.search(_BESIDES, text, FLAGS) and any(not removes(text, path) for path in scenarios)):
        renames = is_new and re.search(r"\b(?:rename|instead|(?:call|name) it)\b|대신|이름", text, FLAGS)
        kept = (file for file in plan.files if not (file.renamable or (renames and _is_new_scenario(file))))
        plan = plan.changed(files=list(kept))
    if named:
        plan = widen(plan, subject, [path for path in named if path not in plan.companions], text)
        plan = plan.changed(questions=[each for each in plan.questions if each.id != WHICH_FILE or not plan.files])
    return _with_facts(plan, _overridden(plan.facts, cluster.facts_in(text))) if is_for_cluster(plan) else plan


def parse_answers(pairs: Sequence[str]) -> dict[str, str]:
    """From texts of the form `ID=VALUE`."""
    split = [pair.partition("=") for pair in pairs]
    for id, equals, value in split:
        if not (id.strip() and equals and value.strip()):
            raise DeckGitError(f"an answer has the form ID=VALUE, and {id + equals + value!r} does not")
    return {id.strip(): value.strip() for id, _, value in split}


def answer(plan: Plan, subject: Subject, answers: Mapping[str, str]) -> Plan:
    """The plan with these answers, and with all that follows from them and from any that were filled in by hand."""
    given = {each.id: each.answer for each in plan.questions if each.answer and each not in plan.open_questions}
    given |= {_question_meant(plan, id): _cleaned(subject, value) for id, value in answers.items()}
    if WHICH_FILE in given:
        given[WHICH_FILE] = _file_meant(subject, given[WHICH_FILE])
        if given[WHICH_FILE] not in (file.path for file in plan.files):
            plan = widen(plan.changed(files=[], companions=[]), subject, [given[WHICH_FILE]], plan.request)
    facts = {id: cluster.normal_answer(id, value) for id, value in given.items() if cluster.is_cluster_question(id)}
    questions = [each.model_copy(update={"answer": (given | facts).get(each.id)}) for each in plan.questions]
    plan = plan.changed(questions=questions)
    news = {id: value for id, value in facts.items() if plan.facts.get(id) != value}
    return _with_facts(plan, _overridden(plan.facts, news)) if news else plan


def with_question(plan: Plan, text: str) -> Plan:
    """The plan with a question that the model asked while authoring."""
    ids = {question.id for question in plan.questions}
    id = next(id for number in range(1, len(ids) + 2) if (id := f"model.{number}") not in ids)
    return plan.changed(questions=[*plan.questions, Question(id=id, question=text)])


def _cleaned(subject: Subject, text: str) -> str:
    """A plan is shown and committed, so it holds no secret and nothing that its reviewer cannot see."""
    cleaned = subject.masker.mask(visible(request_block(text).text)).replace("\r\n", "\n").strip()
    if not cleaned:
        raise DeckGitError("the request is empty; say what should be done")
    return cleaned


def _reusable(subject: Subject, request: str) -> tuple[str, ...]:
    found = (item.id for item in shortlist(request, subject.workspace) if item.type == "component")
    return tuple(filter(is_workflow_path, found))[:_MOST_REUSED]


def _is_new_scenario(file: PlannedFile) -> bool:
    return file.action == "create" and is_scenario(file.path)


def is_for_cluster(plan: Plan) -> bool:
    return bool(plan.facts) or any(cluster.is_cluster_question(question.id) for question in plan.questions)


def _overridden(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """A new shape of cluster makes the old one's numbers void."""
    reshaped = cluster.KIND in new and old.get(cluster.KIND) not in (None, new[cluster.KIND])
    return {id: value for id, value in old.items() if not (reshaped and id in (cluster.COUNT, cluster.ROLES))} | {**new}


def _with_facts(plan: Plan, facts: Mapping[str, str]) -> Plan:
    old = cluster.consequences(plan.facts) if is_for_cluster(plan) else cluster.Consequences()
    new = cluster.consequences(facts)
    answered = [
        each.model_copy(update={"answer": facts[each.id]}) if each.id in facts else each
        for each in plan.questions
        if each.id in facts or not cluster.is_cluster_question(each.id)
    ]
    return plan.changed(
        facts=facts,
        questions=[*answered, *cluster.questions(facts)],
        phases=new.phases if new.phases != old.phases else plan.phases,
        assumptions=_swapped(plan.assumptions, old.assumptions, new.assumptions),
        checks=_swapped(plan.checks, old.checks, new.checks),
    )


def _swapped(present: Sequence[T], old: Sequence[T], new: Sequence[T]) -> list[T]:
    return list(dict.fromkeys([*new, *(each for each in present if each not in old)]))


def _question_meant(plan: Plan, typed: str) -> str:
    ids = [question.id for question in plan.questions]
    ids += [cluster.KIND, cluster.COUNT, cluster.ROLES, cluster.FAMILY] if is_for_cluster(plan) else []
    for id in ids:
        if id.lower() == typed.strip().lower():
            return id
    choices = f"its questions are {listed(list(dict.fromkeys(ids)))}" if ids else "it asks nothing"
    raise DeckGitError(f"the plan has no question {typed}; {did_you_mean(typed, ids) or choices}")


def _file_meant(subject: Subject, typed: str) -> str:
    for wording in (typed, f"scenario `{typed}`", f"component `{typed}`"):
        for path in named_files(wording, subject):
            if path in subject.files:
                return path
    raise DeckGitError(f"the workspace has no file {typed}; {did_you_mean(typed, subject.files) or 'give its path'}")
