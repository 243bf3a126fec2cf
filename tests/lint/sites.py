"""Small workspaces in memory, and their findings."""

import textwrap

from deck_git.lint.example import example_files
from deck_git.lint.judge import Options, judge
from deck_git.snapshot import Overlay

HOSTS = """
hosts:
  cp-1: {role: control-plane, ip: 10.0.0.1}
  worker-1: {role: worker, ip: 10.0.0.11}
  worker-2: {role: worker}
"""


def site(text):
    """Written like a rule's example, but with no column of diff marks."""
    lines = textwrap.dedent(text).strip("\n").split("\n")
    return example_files("\n".join(line if line.startswith("@@") else " " + line for line in lines), "+")


def say(message, id="say", when=None):
    return (
        f"- id: {id}\n  kind: Message\n" + (f"  when: {when}\n" if when else "") + f"  spec: {{message: '{message}'}}\n"
    )


def verdict(text, base=None, **options):
    return judge(Overlay(site(text)), [""], Options(**options), None if base is None else Overlay(site(base)))


def findings(text, **options):
    """Without the critic's advice, which has tests of its own."""
    return [finding for finding in verdict(text, **options).findings if finding.stage != "critic"]


def only(text, **options):
    (finding,) = findings(text, **options)
    return finding
