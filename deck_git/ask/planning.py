"""Plans. Code decides the anchor, the questions and the cluster's checks; a model may fill in the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from deck_git.agent.session import Model
from deck_git.agent.untrusted import Block, request_block
from deck_git.ask import briefing
from deck_git.ask.preflight.cluster import Consequences, consequences
from deck_git.ask.preflight.files import WHICH_FILE, Intent, also_meant
from deck_git.ask.preflight.names import named_files
from deck_git.ask.preflight.plans import amend, answer, code_plan, is_for_cluster, with_files
from deck_git.ask.subject import Subject
from deck_git.deck.catalog import KINDS
from deck_git.deck.layout import PREPARE, VARS
from deck_git.plan.plan import Action, Phase, Plan, PlannedFile, StepCheck, is_workflow_path
from deck_git.plan.scope import is_component, is_scenario
from deck_git.report.plan import plan_as_text

_INSTRUCTIONS = f"""\
You plan a change to a Deck workspace, for a person to approve. Someone else will write the files.

{briefing.ABOUT_DECK}

Complete the block of kind plan. Keep it as small as the request allows, and write in the request's language.
- files: each file that must be created, updated or deleted. Reuse the components that are there; one that is only \
imported is not listed.
- phases: what each role of host does, in order. The role is "all" if hosts do not differ.
- steps: the kinds of step that the request cannot be met without. The result is refused if one is missing.
- assumptions: what you chose because the request does not say. Never choose an answer to an open question."""

_Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]


class _File(BaseModel):
    path: str = Field(description="Such as workflows/scenarios/worker.yaml")
    action: Action
    purpose: _Text


class _Phase(BaseModel):
    role: _Text
    name: _Text
    purpose: _Text = ""


class Proposal(BaseModel):
    summary: _Text
    files: list[_File] = Field(min_length=1, max_length=40)
    phases: list[_Phase] = Field([], max_length=40)
    steps: list[str] = Field([], max_length=20)
    assumptions: list[_Text] = Field([], max_length=20)


@dataclass(frozen=True)
class Planned:
    plan: Plan
    notice: str = ""  # why no model took part, for the user
    transcript: Mapping[str, object] | None = None


def make_plan(
    subject: Subject,
    request: str,
    model: Model | None,
    answers: Mapping[str, str] | None = None,
    intent: Intent | None = None,
) -> Planned:
    return elaborate(subject, answer(code_plan(subject, request, intent), subject, answers or {}), model)


def revise(subject: Subject, plan: Plan, text: str, model: Model | None) -> Planned:
    """The plan after a later request. `subject` is the workspace without the plan's files."""
    return elaborate(subject, amend(plan, subject, text), model)


def elaborate(subject: Subject, plan: Plan, model: Model | None) -> Planned:
    """The plan with a model's details, or as it is if there is no usable reply."""
    if model is None:
        return Planned(plan, "No model is set up, so this is the plan that code can make.")
    if any(question.id == WHICH_FILE for question in plan.open_questions):
        return Planned(plan)
    with model.session("plan", subject.masker.known) as session:
        files = briefing.file_blocks(session, subject, [*(file.path for file in plan.files), VARS, PREPARE])
        blocks = [briefing.file_list(subject), *files, briefing.kind_list(), Block("plan", plan_as_text(plan))]
        outcome = session.typed(_INSTRUCTIONS, [*blocks, request_block(plan.wanted)], Proposal)
        if outcome.value and all(_is_plannable(file.path) for file in outcome.value.files):
            return Planned(_joined(subject, plan, outcome.value), transcript=session.transcript())
        if outcome.value:
            session.fell_back("path")
        reason = outcome.reason or "it names a file that is no scenario, component, vars.yaml or prepare.yaml"
        notice = f"The model gave no usable plan ({reason}), so this is the plan that code can make."
        return Planned(plan, notice, session.transcript())


def _is_plannable(path: str) -> bool:
    return is_workflow_path(path) and (is_scenario(path) or is_component(path) or path in (VARS, PREPARE))


def _joined(subject: Subject, plan: Plan, proposal: Proposal) -> Plan:
    proposed = [
        _planned(subject, file) for file in proposal.files if file.action != "delete" or file.path in subject.files
    ]
    named = {file.path for file in code_plan(subject, plan.request).files if not file.renamable}
    named.update(named_files(plan.wanted, subject), (each.answer or "" for each in plan.questions))
    has_scenario = any(is_scenario(file.path) for file in proposed)
    # What the user named stays. A name that code made up, or a model's earlier choice, gives way.
    fresh = plan.author == "code"
    files = [file for file in plan.files if not (file.instead and proposed)]
    kept = [file for file in files if (not has_scenario if file.renamable else fresh or file.path in named)]
    steps = [StepCheck(type="step", kind=kind) for kind in proposal.steps if kind in KINDS]
    own = consequences(plan.facts) if is_for_cluster(plan) else Consequences()
    around = also_meant(plan.request, subject, [*kept, *proposed])
    return with_files(plan.changed(files=kept, companions=around), subject, proposed).changed(
        author="model",
        summary=proposal.summary,
        phases=[Phase(**phase.model_dump()) for phase in proposal.phases] or plan.phases,
        assumptions=list(dict.fromkeys([*(plan.assumptions if fresh else own.assumptions), *proposal.assumptions])),
        checks=list(dict.fromkeys([*own.checks, *steps])),
    )


def _planned(subject: Subject, file: _File) -> PlannedFile:
    """Whether a file exists is for code to say."""
    action: Action = "delete" if file.action == "delete" else "update" if file.path in subject.files else "create"
    return PlannedFile(path=file.path, action=action, purpose=file.purpose)
