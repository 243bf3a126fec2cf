"""Finds the command's module, runs it, and turns failures into messages and an exit status.

A command is a module of this package with `configure(parser)` and `run(args) -> int`. Its docstring is
its `--help`, examples included. Only the module that is called is imported: start-up is most of a hook's time.
"""

import argparse
import importlib
import sys
from collections.abc import Container, Sequence

from deck_git.errors import DeckGitError

COMMANDS = {
    "init": "write a starter workspace, the hook and the bot's workflow",
    "lint": "check every scenario on every host",
    "render": "show the steps as one host would run them",
    "diff": "show what a change does to each host and to the bundle",
    "rules": "list the rules, or explain one",
    "schema": "show a step kind's fields, or write JSON Schema for editors",
    "hook": "install a git hook",
    "candidate": "list, show, open, merge or drop proposed changes",
    "ask": "ask a question, or have a model plan and write a change",
    "suggest": "find the components and step kinds that already do something",
    "triage": "trace a failed run's log to a step and its commits",
    "eval": "attack the agent's guards, or score a model",
    "bot": "handle one forge event, in a workflow run",
    "completion": "print a shell completion script",
}


def build_parser(loaded: Container[str]) -> argparse.ArgumentParser:
    """The parser, with the options of the commands in `loaded`."""
    parser = argparse.ArgumentParser(prog="deck-git", description="Guards a git repository of Deck workflows.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if name in loaded:
            module = importlib.import_module(f"deck_git.cli.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    args = build_parser(words[:1]).parse_args(words)
    try:
        status: int = args.run(args)
    except DeckGitError as error:
        print(f"deck-git: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    return status
