"""Runs the model on a draft, and says what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from deck_git.agent.outcome import Budget, Ending, Outcome, Spent
from deck_git.agent.session import Model, Session
from deck_git.agent.untrusted import Block, request_block
from deck_git.ask import briefing
from deck_git.ask.authoring.draft import Draft
from deck_git.ask.authoring.prompt import INSTRUCTIONS, example_blocks, plan_block
from deck_git.ask.authoring.tools import Ended, Writer
from deck_git.ask.preflight.files import Intent
from deck_git.ask.preflight.names import named_files
from deck_git.ask.preflight.plans import code_plan, is_for_cluster, widen
from deck_git.ask.reading import Reader
from deck_git.ask.subject import Anchor, Subject
from deck_git.deck.layout import PREPARE, SETTINGS, VARS
from deck_git.deck.spelling import listed
from deck_git.errors import DeckGitError
from deck_git.lint.finding import Stage, Verdict
from deck_git.plan.plan import Plan, StepCheck, is_workflow_path
from deck_git.plan.scope import allows, changed_files, is_scenario, workflow_files
from deck_git.report.plan import question_as_text
from deck_git.snapshot import Snapshot

_FULL = Budget()
_LONGEST_TEXT, _ROOM_FOR_NEARBY = 2000, 4000


class Status(StrEnum):
    PASSED = "passed"
    QUESTION = "question"  # `text` needs an answer
    WIDER = "wider"  # `wider` holds the paths that the plan lacks
    FAILED = "failed"


@dataclass(frozen=True)
class Authored:
    """Only with PASSED may `files` be merged or pushed."""

    status: Status
    text: str  # masked: the model's summary or question, or the reason for a failure
    files: Mapping[str, bytes | None] = field(default_factory=dict)  # by path in the snapshot; None deletes
    verdict: Verdict | None = None  # of exactly those files; None if there are none
    wider: tuple[str, ...] = ()
    ending: Ending | None = None  # None if the model was not called
    spent: Spent = field(default_factory=Spent)
    transcript: Mapping[str, object] = field(default_factory=dict)


def author(
    subject: Subject, plan: Plan, model: Model, budget: Budget = _FULL, base: Snapshot | None = None
) -> Authored:
    """Write the files of a plan. `base` is what they will be merged into, if that is not the subject itself."""
    if plan.open_questions:
        raise DeckGitError(f"the plan has open questions: {listed([each.id for each in plan.open_questions])}")
    base = base or subject.snapshot
    return _work(_Job(subject, plan, plan.wanted, None, base, base), model, budget)


def refine(
    subject: Subject,
    request: str,
    model: Model,
    *,
    plan: Plan | None = None,
    anchor: Anchor | None = None,
    base: Snapshot | None = None,
    budget: Budget = _FULL,
) -> Authored:
    """Change files further, within the `plan` that they were made from, or else around the anchor."""
    base = base or subject.snapshot
    if plan is None:
        plan = code_plan(subject, request, Intent.EDIT, anchor)
        if plan.open_questions and (proposed := _proposed_files(subject, base)):
            plan = widen(plan.changed(questions=[]), subject, proposed)
        if plan.open_questions:
            return Authored(Status.QUESTION, question_as_text(plan.open_questions[0]))
        return _work(_Job(subject, plan, plan.request, anchor, base, subject.snapshot), model, budget)
    if wider := _beyond(plan, subject, base, request, anchor):
        return Authored(Status.WIDER, f"the plan does not cover {listed(wider)}", wider=wider)
    wanted = (
        f"The files were already written for this request:\n{plan.wanted}\n\nNow change them as follows:\n{request}"
    )
    return _work(_Job(subject, plan, wanted, anchor, base, base), model, budget)


def _proposed_files(subject: Subject, base: Snapshot) -> list[str]:
    """What a pull request already changes is what a comment on it is about."""
    changed = changed_files(base, subject.snapshot, subject.root)
    return [path for path in changed if path in subject.readable and is_workflow_path(path)]


def _beyond(plan: Plan, subject: Subject, base: Snapshot, request: str, anchor: Anchor | None) -> tuple[str, ...]:
    """A file that is merely named may be an example to follow, so only a new one or the anchor counts."""
    paths = [path for path in named_files(request, subject) if path not in subject.files and is_scenario(path)]
    paths += [anchor.path] if anchor and is_workflow_path(anchor.path) else []
    had = set(workflow_files(base, subject.root))
    return tuple(path for path in paths if not allows(plan, path, {path, *subject.files} - had))


@dataclass(frozen=True)
class _Job:
    subject: Subject
    plan: Plan
    request: str
    anchor: Anchor | None
    base: Snapshot
    planned_on: Snapshot


def _work(job: _Job, model: Model, budget: Budget) -> Authored:
    with model.session("author", job.subject.masker.known) as session:
        plan = job.plan.changed(workspace=job.subject.root)
        draft = Draft(job.subject, plan, job.base, job.planned_on, session.placeholders)
        kinds = [check.kind for check in plan.checks if isinstance(check, StepCheck)]
        kinds += [] if is_for_cluster(plan) else briefing.likely_kinds(job.request)
        blocks = _blocks(job, session, draft, kinds)
        tools = [*Reader(session, lambda: draft.present).tools(), *Writer(draft, kinds).tools()]
        try:
            outcome = session.work(INSTRUCTIONS, blocks, tools, budget)
        except KeyboardInterrupt:  # what was written is kept, so the caller gets it like any other failure
            outcome = Outcome(Ending.INTERRUPTED, reason="the run was interrupted")
        status, text = _conclusion(outcome, draft)
        text = session.mask(text).strip()[:_LONGEST_TEXT]
        verdict, wider = draft.verdict if draft.files else None, () if status is Status.PASSED else tuple(draft.refused)
        transcript = {**session.transcript(), "status": status, "result": text}
        return Authored(status, text, draft.files, verdict, wider, outcome.ending, session.spent, transcript)


def _conclusion(outcome: Outcome[Ended], draft: Draft) -> tuple[Status, str]:
    if outcome.value is None:
        gave_up = outcome.ending not in (Ending.MODEL_FAILED, Ending.INTERRUPTED, Ending.OUT_OF_TIME)
        return Status.WIDER if draft.refused and gave_up else Status.FAILED, outcome.reason
    if outcome.value.question:
        return Status.WIDER if draft.refused else Status.QUESTION, outcome.value.question
    return Status.PASSED, outcome.value.summary


def _blocks(job: _Job, session: Session, draft: Draft, kinds: list[str]) -> list[Block]:
    subject, plan = job.subject, job.plan
    planned = [*([job.anchor.path] if job.anchor else []), *(file.path for file in plan.files)]
    needed = [*planned, VARS, *named_files(job.request, subject), PREPARE, SETTINGS]
    blocks = [plan_block(plan), briefing.file_list(subject), *briefing.file_blocks(session, subject, needed)]
    nearby = (path for path in (*plan.reuse, *plan.companions) if path not in needed)
    blocks += briefing.file_blocks(session, subject, nearby, _ROOM_FOR_NEARBY)
    if any(is_scenario(file.path) and file.path not in subject.files for file in plan.files):
        blocks += example_blocks(plan)
    blocks += [briefing.kind_list(), *briefing.schema_blocks(kinds)]
    # "Fix the error" needs the error. Those of the contract only say that the work is not done yet.
    found = [each for each in draft.first_verdict.findings if each.stage is not Stage.CONTRACT]
    found = [each for each in found if each.old or subject.name(each.path) in planned]
    if found and not subject.empty:
        blocks.append(Block("findings-before-your-change", briefing.findings_text(found, subject.root)))
    return [*blocks, *briefing.anchor_block(session, subject, job.anchor), request_block(job.request)]
