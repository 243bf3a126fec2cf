"""One-line steps, and what the critic says about them."""

import json

from tests.lint.sites import verdict

BLOCKS, ADVISES, QUIET = ["blocking"], ["advisory"], []
HOSTS = """@@ vars.yaml
hosts:
  cp-1: {role: control-plane, ip: 10.0.0.1}
  worker-1: {role: worker, ip: 10.0.0.11}
  worker-2: {role: worker, ip: 10.0.0.12}
"""
ASK = "- {id: ask, kind: Confirm, register: {go: confirmed}, spec: {message: Go, onNo: continue}}\n"


def step(kind, id=None, when=None, **spec):
    return "- " + json.dumps({"id": id or kind.lower(), "kind": kind, "when": when or "true", "spec": spec}) + "\n"


def command(*words, **options):
    return step("Command", command=words, **options)


def script(text, **options):
    return command("sh", "-c", text, **options)


def service(name, state, **options):
    return step("ManageService", **{"id": f"{state}-{name.partition('.')[0]}", **options}, name=name, state=state)


def write(path, content="x", id="write", **options):
    return step("WriteFile", id, path=path, content=content, **options)


def init(id="init", **options):
    return step("InitKubeadm", id, outputJoinFile="/root/join.txt", **options)


def join(id="join", **options):
    return step("JoinKubeadm", id, joinFile="/root/join.txt", **options)


def settings(**written):
    return f"@@ /.deck-git.yaml\n{json.dumps(written)}\n"


def found(rule, *parts, **options):
    """A workspace that Deck's lint refuses would make any rule look quiet, so that fails the test."""
    findings = verdict("".join(parts), **options).findings
    assert [finding.message for finding in findings if finding.stage == "format"] == []
    return [finding for finding in findings if finding.rule == rule]


def weight(rule, *parts):
    return [finding.severity for finding in found(rule, *parts)]
