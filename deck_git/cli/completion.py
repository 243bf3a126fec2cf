"""Print a script that completes deck-git's commands and options in a shell.

examples:
  deck-git completion bash > ~/.local/share/bash-completion/completions/deck-git
  deck-git completion zsh > ~/.zfunc/_deck-git
"""

import argparse

import shtab

from deck_git.cli.main import COMMANDS, build_parser
from deck_git.cli.output import show


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, type=str.lower)


def run(args: argparse.Namespace) -> int:
    show(shtab.complete(build_parser(COMMANDS), args.shell))
    return 0
