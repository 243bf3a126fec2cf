"""Ask about Deck or your workflows, or have a model write a change. Only files that pass the gate can be merged.

examples:
  deck-git ask "what does EditTOML do?"
  deck-git ask "explain the worker scenario"
  deck-git ask --review
  deck-git ask --create "air-gapped rhel9 single-node kubeadm workflow"
  deck-git ask --edit --merge "in scenario worker, wait for port 10250 after the join"
  deck-git ask plan "a 3-node kubeadm cluster"    only a plan; see deck-git ask plan --help
  deck-git ask --from .deck/plan/latest.json --answer runtime.platformFamily=rhel
  deck-git ask config set --endpoint URL --model NAME    see deck-git ask config --help

Exit status: 0 fine; 1 the gate refused; 2 wrong usage, set-up or the model's failure; 3 questions are open.
"""

import argparse

from deck_git.ask.preflight.files import Intent
from deck_git.ask.routes import Route, classify
from deck_git.cli import ask_answer, ask_author, ask_plan, output
from deck_git.cli.ask_form import QUESTIONS_OPEN, choose, in_a_terminal
from deck_git.cli.ask_site import Site
from deck_git.cli.model import chosen_model, required_model
from deck_git.errors import DeckGitError

_FORCED = {
    "create": (Route.DRAFT, "write something new"),
    "edit": (Route.REFINE, "change files that are there"),
    "review": (Route.REVIEW, "show the findings, and a model's remarks; needs no TEXT"),
}
_INTENTS = {Route.DRAFT: Intent.CREATE, Route.REFINE: Intent.EDIT}
_UNCLEAR = "it is not clear what is wanted; add --create, --edit or --review, or word it as a question"


def configure(parser: argparse.ArgumentParser) -> None:
    routes = parser.add_mutually_exclusive_group()
    for flag, (route, meaning) in _FORCED.items():
        routes.add_argument(f"--{flag}", dest="route", action="store_const", const=route, help=meaning)
    parser.add_argument("--merge", action="store_true", help="merge the candidate if it passes the gate")
    parser.add_argument(
        "--max-iterations",
        type=_turns,
        default=ask_author.MOST_TURNS,
        metavar="N",
        help="turns that authoring may take",
    )
    ask_plan.configure(parser)


def run(args: argparse.Namespace) -> int:
    request, site = ask_plan.request_of(args), Site.here()
    if args.route is Route.REVIEW:
        if args.plan or args.answer or args.merge:
            raise DeckGitError("--review changes nothing, so it takes no --from, --answer or --merge")
        return ask_answer.review(site, request, chosen_model(args), args)
    if not (request or args.plan):
        raise DeckGitError('say what you want, as in deck-git ask "what does WriteFile do?"; --help has more')
    if args.route or args.plan:
        return ask_author.write(site, _INTENTS.get(args.route), required_model(args), args)
    model = chosen_model(args)
    worded = classify(site.subject, request, model)
    route = worded or _asked_back(args)
    if route is None:
        return QUESTIONS_OPEN
    if route in _INTENTS:
        return ask_author.write(site, None if worded else _INTENTS[route], model or required_model(args), args)
    if route is Route.PLAN:
        return ask_plan.plan_only(site, model, args)
    if route is Route.REVIEW:
        return ask_answer.review(site, request, model, args)
    return ask_answer.answer(site, route, request, model, args)


def _asked_back(args: argparse.Namespace) -> Route | None:
    if in_a_terminal(args):
        choices = {"answer it": Route.QUESTION, "plan it": Route.PLAN}
        choices |= {meaning: route for route, meaning in _FORCED.values() if route in _INTENTS}
        return choices.get(choose("What should be done with this request?", list(choices)))
    if args.format == "json":
        output.show_json({"route": None, "status": "question", "question": _UNCLEAR})
    output.tell(f"deck-git: {_UNCLEAR}")
    return None


def _turns(text: str) -> int:
    if not text.strip().isdecimal() or not 1 <= int(text) <= ask_author.MOST_TURNS:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to the limit of {ask_author.MOST_TURNS}")
    return int(text)
