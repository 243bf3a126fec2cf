"""The routes of `ask` that write: from a request or a plan to a candidate, and perhaps to a merge."""

import argparse
from dataclasses import asdict, replace

from deck_git.agent.outcome import Budget, Ending
from deck_git.agent.session import Model
from deck_git.ask.authoring import Authored, Status, author
from deck_git.ask.planning import Planned, elaborate
from deck_git.ask.preflight.files import Intent
from deck_git.ask.preflight.plans import is_large, with_question
from deck_git.ask.subject import Subject
from deck_git.cli import ask_plan, output
from deck_git.cli.ask_answer import by_model
from deck_git.cli.ask_form import choose, filled_in, in_a_terminal
from deck_git.cli.ask_site import Site
from deck_git.cli.location import repository
from deck_git.cli.main import INTERRUPTED
from deck_git.cli.review import review_data, show_review
from deck_git.deck.layout import DECKIGNORE, SETTINGS, WORKFLOWS
from deck_git.deck.spelling import listed
from deck_git.errors import DeckGitError, RefusedError
from deck_git.gate.judgement import Judgement, judge_change
from deck_git.gate.merge import merge
from deck_git.git import candidates
from deck_git.git.commits import Trailer, make_commit
from deck_git.git.repository import Repository
from deck_git.git.snapshots import Commit
from deck_git.git.trees import ConflictError
from deck_git.plan.plan import Plan
from deck_git.plan.stored import read_plan
from deck_git.report.terminal import one_line, printable
from deck_git.snapshot import Overlay

MOST_TURNS = Budget().turns
_SUBJECT_LENGTH = 72
_STATUS_OF = {Ending.INTERRUPTED: INTERRUPTED, Ending.MODEL_FAILED: DeckGitError.exit_status}


def write(site: Site, intent: Intent | None, model: Model, args: argparse.Namespace) -> int:
    saved = read_plan(args.plan) if args.plan else None
    site = site.of(saved) if saved else site
    found = repository()
    head = found.find_commit("HEAD")
    subject = replace(site.subject, snapshot=Commit(found, head) if head else Overlay({}))
    _check_ready(found, subject, args)
    plan = ask_plan.settled(subject, saved, intent, args)
    if not saved and is_large(plan):
        output.tell("This is a large change, so it stops at its plan.")
        return ask_plan.present(site, elaborate(subject, plan, model), args, authoring=not plan.open_questions)
    # A simple request's plan is only a scope. Nobody read it, so it does not bind later edits of the candidate.
    binding = bool(saved or plan.checks)
    while not plan.open_questions:
        output.tell(f"{model.endpoint.model} is writing {listed([file.path for file in plan.files])}")
        authored = author(subject, plan, model, Budget(turns=args.max_iterations))
        transcript = site.save_transcript(authored.transcript)
        if authored.status is not Status.QUESTION:
            if binding:
                site.save_plan(plan)
            return _Result(found, head, plan, binding, authored, transcript).conclude(model, args)
        output.tell(by_model(model, "this question"))
        plan = filled_in(with_question(plan, authored.text), subject, args)
    return ask_plan.present(site, Planned(plan), args, authoring=True)


def _check_ready(found: Repository, subject: Subject, args: argparse.Namespace) -> None:
    """Before any token is spent. A candidate starts from the last commit, so it would lack what is not in it."""
    paths = [f":(literal){subject.path(name)}" for name in (WORKFLOWS, SETTINGS, DECKIGNORE)]
    changes = found.names("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *paths)
    if changes:
        names = listed([change[3:] for change in changes], most=5)
        raise DeckGitError(f"the workspace has uncommitted changes ({names}); commit or stash them, then ask again")
    if args.merge and found.branch() is None:
        raise DeckGitError("--merge needs a branch to merge into, and none is checked out")


class _Result:
    """What the model wrote, on its scratch branch. The branch is judged again, as any other would be."""

    def __init__(
        self, found: Repository, head: str | None, plan: Plan, binding: bool, authored: Authored, transcript: str | None
    ) -> None:
        self._found, self._authored, self._transcript = found, authored, transcript
        self._judgement: Judgement | None = None
        self._failure = "" if authored.status is Status.PASSED else _reason(authored)
        self._branch = self._commit = ""
        if authored.files:
            trailers = {Trailer.PLAN: plan.digest} if binding else {}
            trailers |= {Trailer.FAILING: self._failure} if self._failure else {}
            self._commit = make_commit(found, head, authored.files, _message(plan, authored), trailers)
            self._branch = candidates.create(found, plan.request, self._commit)
            self._judgement = judge_change(found, head, found.tree_of(self._commit), plan)
            if not (self._failure or self._judgement.verdict.passed):
                self._failure = "the change breaks another workspace, which links to these files"

    def conclude(self, model: Model, args: argparse.Namespace) -> int:
        if args.format == "text" and self._judgement:
            output.show(by_model(model, "this change and its summary; code judged it") + "\n\n")
            output.show("" if self._failure else printable(self._authored.text) + "\n\n")
            show_review(self._judgement, "text", {}, patch=True)
        merged = not self._failure and _wants_merge(args) and self._merge()
        if args.format == "json":
            output.show_json(self._data() | {"merged": merged})
        elif merged:
            output.show(f"Merged {self._branch} into {self._found.branch()}.")
        elif not self._failure:
            output.show(f"It is on a branch. To merge it: deck-git candidate merge {self._branch}")
        return self._failed() if self._failure else 0

    def _merge(self) -> bool:
        try:
            merged = merge(self._found, self._commit, self._branch).commit is not None
        except ConflictError:
            merged = False
        except DeckGitError as error:
            raise DeckGitError(f"{error}\nThe change is kept on {self._branch}") from error
        if not merged:
            self._failure = f"your branch moved meanwhile; deck-git candidate merge {self._branch} says what is wrong"
        return merged

    def _failed(self) -> int:
        kept = f"What was written is on {self._branch}" if self._branch else "Nothing was written"
        kept += ", marked as failing" if self._branch and self._authored.status is not Status.PASSED else ""
        output.tell(f"deck-git: {self._failure}.\n{kept}; your files are untouched. See {self._transcript}")
        return _STATUS_OF.get(self._authored.ending or Ending.DONE, RefusedError.exit_status)

    def _data(self) -> dict[str, object]:
        return {
            "route": "author",
            "status": "failed" if self._failure else "passed",
            "branch": self._branch or None,
            "commit": self._commit or None,
            "modelSummary": None if self._failure else self._authored.text,
            "reason": self._failure or None,
            "spent": asdict(self._authored.spent),
            "transcript": self._transcript,
        } | (review_data(self._judgement, patch=True) if self._judgement else {})


def _wants_merge(args: argparse.Namespace) -> bool:
    return bool(args.merge) or (in_a_terminal(args) and choose("Merge it? [y/N]").lower() in ("y", "yes"))


def _reason(authored: Authored) -> str:
    reason = f"the model stopped to ask: {authored.text}" if authored.ending is Ending.DONE else authored.text
    if authored.status is Status.WIDER:
        wanted = listed(authored.wider, most=5)
        return f"{reason}\nIt wanted to change {wanted}; to allow that, name it in the request"
    return reason


def _message(plan: Plan, authored: Authored) -> str:
    summary = authored.text if authored.status is Status.PASSED and authored.text else plan.request
    first = one_line(summary.partition("\n")[0].strip())
    subject = first if len(first) <= _SUBJECT_LENGTH else f"{first[: _SUBJECT_LENGTH - 3]}..."
    rest = summary.removeprefix(subject).strip()
    return "\n\n".join(filter(None, [subject, rest, f"A model wrote this for the request:\n{plan.wanted}"]))
