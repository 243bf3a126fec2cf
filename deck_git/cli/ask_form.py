"""Asks what a plan leaves open: as a form in a terminal, and elsewhere as the command to run next."""

import argparse
import shlex
import sys
from collections.abc import Sequence

from deck_git.ask.preflight.plans import answer
from deck_git.ask.subject import Subject
from deck_git.cli import output
from deck_git.errors import DeckGitError
from deck_git.masking import Masker
from deck_git.plan.plan import Plan

QUESTIONS_OPEN = 3


def in_a_terminal(args: argparse.Namespace) -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and args.format == "text"


def choose(question: str, options: Sequence[str] = ()) -> str:
    """An option, by its number, or what was typed. Empty if nothing was."""
    # A number among the options would be mistaken for the number of an option.
    numbered = {} if any(map(str.isdecimal, options)) else {str(n): each for n, each in enumerate(options, 1)}
    lines = [f"  {number}) {option}" for number, option in numbered.items()]
    output.tell("\n".join([question + (f" ({', '.join(options)})" if options and not numbered else ""), *lines]))
    print("> ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line.endswith("\n"):  # Ctrl-D leaves the cursor after the prompt
        output.tell("")
    typed = line.strip()
    return numbered.get(typed, typed)


def filled_in(plan: Plan, subject: Subject, args: argparse.Namespace) -> Plan:
    """The plan with what the user answers now. An empty line leaves the rest open."""
    while plan.open_questions and in_a_terminal(args):
        question = plan.open_questions[0]
        if not (typed := choose(question.question, question.options)):
            break
        try:
            plan = answer(plan, subject, {question.id: typed})
        except DeckGitError as error:
            output.tell(str(error))
    return plan


def next_command(plan: Plan, path: str, args: argparse.Namespace, *, authoring: bool) -> str:
    """What to run next. An open question has its first option, for the user to change."""
    words = ["deck-git", "ask", *([] if authoring else ["plan"]), "--from", path]
    for question in plan.open_questions:
        words += ["--answer", f"{question.id}={next(iter(question.options), 'ANSWER')}"]
    for name in ("provider", "model", "endpoint"):
        words += [f"--{name}", Masker().mask(value)] if (value := getattr(args, name)) else []
    return shlex.join([*words, *(["--merge"] if authoring and getattr(args, "merge", False) else [])])
