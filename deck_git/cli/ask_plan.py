"""Plan a change, and write no workflow. The plan is saved under .deck/plan/, as JSON and as Markdown.

examples:
  deck-git ask plan "a 3-node kubeadm cluster"
  deck-git ask plan --from .deck/plan/latest.json --answer runtime.platformFamily=rhel
  deck-git ask plan --from .deck/plan/latest.json "make it a single node"    revise it
  deck-git ask --from .deck/plan/latest.json                                 have a model write it
  deck-git lint --plan .deck/plan/latest.json                                or write it yourself, and check

With no model, this gives the plan that code can make. Exit status 3 means that questions are open.
"""

import argparse

from deck_git.agent.session import Model
from deck_git.ask.planning import Planned, elaborate
from deck_git.ask.preflight.files import Intent
from deck_git.ask.preflight.plans import amend, answer, code_plan, parse_answers
from deck_git.ask.subject import Subject
from deck_git.cli import output
from deck_git.cli.ask_form import QUESTIONS_OPEN, filled_in, next_command
from deck_git.cli.ask_site import Site
from deck_git.cli.model import add_model_options, chosen_model
from deck_git.errors import DeckGitError
from deck_git.plan.plan import Plan
from deck_git.plan.stored import read_plan
from deck_git.report.plan import plan_as_text
from deck_git.report.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="the request; with --from, a revision of the plan")
    parser.add_argument("--from", dest="plan", metavar="PLAN", help="start from this plan's .json or .md")
    parser.add_argument("--answer", action="append", default=[], metavar="K=V", help="answer a question of the plan")
    output.add_format(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    if not (request_of(args) or args.plan):
        raise DeckGitError('say what to plan, as in deck-git ask plan "install chrony", or give --from PLAN')
    return plan_only(Site.here(), chosen_model(args), args)


def request_of(args: argparse.Namespace) -> str:
    return " ".join(args.text).strip()


def plan_only(site: Site, model: Model | None, args: argparse.Namespace) -> int:
    saved = read_plan(args.plan) if args.plan else None
    site = site.of(saved) if saved else site
    plan = settled(site.subject, saved, None, args)
    # Answers alone are for code to take in: a model would reword what its reviewer has already read.
    planned = elaborate(site.subject, plan, model) if request_of(args) else Planned(plan)
    return present(site, planned, args, authoring=not plan.open_questions)


def settled(subject: Subject, saved: Plan | None, intent: Intent | None, args: argparse.Namespace) -> Plan:
    """The saved plan or a new one, with the command line's revision and answers, and those of the form."""
    request = request_of(args)
    plan = saved.changed(workspace=subject.root) if saved else code_plan(subject, request, intent)
    if saved and request:
        plan = amend(plan, subject, request)
    return filled_in(answer(plan, subject, parse_answers(args.answer)), subject, args)


def present(site: Site, planned: Planned, args: argparse.Namespace, *, authoring: bool) -> int:
    """Save a plan, and show it with the next step. `authoring` says whether that step writes the files."""
    plan = planned.plan
    path = site.save_plan(plan)
    site.save_transcript(planned.transcript)
    command = next_command(plan, path, args, authoring=authoring)
    if planned.notice:
        output.tell(planned.notice)
    if args.format == "json":
        status = "question" if plan.open_questions else "planned"
        facts = {"route": "plan", "status": status, "path": path, "digest": plan.digest, "next": command}
        output.show_json(plan.model_dump(mode="json") | facts | {"notice": planned.notice or None})
    else:
        step = "Put in your own answers, and run" if plan.open_questions else "Read it; to have it written, run"
        output.show(f"{plan_as_text(plan)}\n\nThe plan is saved. {step}:\n  {printable(command)}")
    return QUESTIONS_OPEN if plan.open_questions else 0
