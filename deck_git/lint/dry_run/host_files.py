"""Steps that fail on what an earlier step of their run has put on the host."""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby, pairwise

from deck_git.deck.catalog import KINDS
from deck_git.deck.catalog.files import FROM_A_SOURCE, PLACERS
from deck_git.deck.document import Document
from deck_git.deck.run import Run, RunStep
from deck_git.deck.spelling import listed
from deck_git.deck.values import Value
from deck_git.deck.walk import DryRun
from deck_git.lint.facts.histories import histories, ledger
from deck_git.lint.finding import Severity
from deck_git.lint.rules import Problem, check, declare, each_run, where_it_runs

declare(
    "path-clash",
    Severity.BLOCKING,
    """A step needs a file where an earlier one made a folder, or the reverse, or makes a link where something is
    already. CopyFile's `path` is the file itself, and never the folder to put it in.

     - {id: folder, kind: EnsureDirectory, spec: {path: /opt/agent}}
    -- {id: copy, kind: CopyFile, spec: {source: {path: /mnt/agent.conf}, path: /opt/agent}}
    +- {id: copy, kind: CopyFile, spec: {source: {path: /mnt/agent.conf}, path: /opt/agent/agent.conf}}
    """,
)
declare(
    "not-executable",
    Severity.BLOCKING,
    """A step runs a file that an earlier one placed with no mode to run it, or a script with no `#!` line. A copy does
    not keep its source's mode. It is advice for a copy into a `bin` folder, which may replace a program that is there.

    -- {id: copy, kind: CopyFile, spec: {source: {path: /mnt/setup}, path: /opt/setup}}
    +- {id: copy, kind: CopyFile, spec: {source: {path: /mnt/setup}, path: /opt/setup, mode: "0755"}}
     - {id: run, kind: Command, spec: {command: [/opt/setup]}}
    """,
)
declare(
    "content-unfit",
    Severity.BLOCKING,
    """A step cannot read the text that an earlier one wrote: it is not JSON, TOML or YAML, or has another version of
    containerd's configuration.

    -- {id: write, kind: WriteFile, spec: {path: /etc/agent.json, content: '{"debug": true,}'}}
    +- {id: write, kind: WriteFile, spec: {path: /etc/agent.json, content: '{"debug": true}'}}
     - {id: edit, kind: EditJSON, spec: {path: /etc/agent.json, edits: [{op: set, rawPath: zone, value: a}]}}
    """,
)
declare(
    "parallel-race",
    Severity.ADVISORY,
    """A step writes a file while another of its `parallelGroup` writes, copies or runs it. The other may get the old
    file, the new one or none.

     - {id: write, kind: WriteFile, parallelGroup: motd, spec: {path: /etc/motd, content: hello}}
    -- {id: copy, kind: CopyFile, parallelGroup: motd, spec: {source: {path: /etc/motd}, path: /etc/issue}}
    +- {id: copy, kind: CopyFile, spec: {source: {path: /etc/motd}, path: /etc/issue}}
    """,
)

_OPAQUE = [kind.name for kind in KINDS.values() if kind.opaque]
_PROGRAM_FOLDERS = ("bin", "sbin")
_Act = tuple[RunStep, set[str]]


@check
def earlier_files(dry_run: DryRun) -> Iterator[Problem]:
    shared = (doers for path, doers in ledger(dry_run).items() if len(doers) > 1 and "/" in path)
    walks = {visit.walk for doers in shared for _, rendered in doers for visit in rendered.visits}
    return each_run((walk for walk in dry_run.scenarios if walk in walks), _in_run)


def _in_run(run: Run) -> Iterator[Problem]:
    for path, history in histories(run, "writes", "makes-folder").items():
        by_step = (list(deeds) for _, deeds in groupby(history, lambda deed: deed.step.index))
        acts = [(deeds[0].step, {deed.verb for deed in deeds}) for deeds in by_step]
        made: _Act | None = None
        # Writing over a file keeps its mode, so only a file that one step alone has handled is known to be new.
        for number, (step, verbs) in enumerate(acts):
            problems = list(_fails_on(path.removeprefix("./"), made, (step, verbs), number == 1)) if made else []
            if made and problems and not _may_change(run, made[0], step):
                yield from problems
            if not verbs <= {"reads", "awaits", "runs"}:
                made = (step, verbs) if step.sure and not step.kind.opaque else None
        yield from _races(path, acts)


def _may_change(run: Run, earlier: RunStep, later: RunStep) -> bool:
    return any(earlier.index < step.index < later.index for step in run.steps_of_kind(*_OPAQUE))


def _type(step: RunStep, verbs: set[str]) -> str | None:
    """What a step leaves at a path, or needs there."""
    if verbs & {"makes-folder", "fills"}:
        return None if step.kind.opaque else "folder"
    if "awaits" in verbs:
        return {"dir": "folder", "file": "file"}.get(step.spec["type"].text or "")
    if step.kind.name == "CreateSymlink":
        return "link" if "writes" in verbs and step.spec["ignoreMissingTarget"].flag() is False else None
    copies = step.kind.name in FROM_A_SOURCE and step.spec["source"]["url"].blank
    changes = verbs & {"writes", "edits"} and not step.kind.opaque
    return "file" if changes or "runs" in verbs or (copies and "reads" in verbs) else None


def _fails_on(path: str, made: _Act, act: _Act, new: bool) -> Iterator[Problem]:
    (maker, _), (step, verbs), there, wanted = made, act, _type(*made), _type(*act)
    place = step.place(("path",) if "reads" not in verbs or "edits" in verbs else ("source",))
    if {there, wanted} == {"file", "folder"} or (there, wanted) == ("folder", "link"):
        message = f"needs a {wanted} at {path}, where {maker.id} makes a {there}"
        yield Problem(place, message, "give the file a name of its own inside the folder", rule="path-clash")
    elif there and wanted == "link" and step.spec["force"].flag() is False:
        targets = (maker.spec["target"].text, step.spec["target"].text)
        if there == "file" or (None not in targets and targets[0] != targets[1]):
            yield Problem(place, f"{maker.id} has put a {there} at {path}", "set force: true", rule="path-clash")
    elif maker.kind.name == step.kind.name == "Sysctl":
        before, after = ({str(field.path[-1]) for field in each.spec["values"].children()} for each in (maker, step))
        if after and (lost := sorted(before - after)):
            message = f"replaces {path}, so {listed(lost, most=3)} of {maker.id} is gone after a reboot"
            yield Problem(step.place(("writeFile",)), message, "give each its own file", rule="edit-overwritten")
    elif maker.kind.name in PLACERS and there == "file":
        written = maker.spec["template" if maker.spec["content"].blank else "content"]
        if "runs" in verbs and (
            reason := _cannot_run(maker, new and not _is_program(path), written.through(_lacks_interpreter))
        ):
            message = f"cannot run {path}, which {maker.id} writes {reason}"
            yield Problem(step.place(("command", 0)), message, rule="not-executable")
        elif "edits" in verbs and (text := written.text):
            yield from _unfit(step, text, maker.id)


def _cannot_run(maker: RunStep, new: bool, lacks_interpreter: bool) -> str | None:
    mode = maker.spec["mode"].text
    if mode == "" and new:
        return 'without mode: "0755"'
    if mode and _denies_running(mode):
        return f"with mode {mode}"
    return "with no #! line" if lacks_interpreter else None


def _lacks_interpreter(content: Value) -> bool:
    return isinstance(content, str) and not content.startswith("#!")


def _denies_running(mode: str) -> bool:
    return not mode.strip("0246")


def _is_program(path: str) -> bool:
    return path.rpartition("/")[0].rpartition("/")[2] in _PROGRAM_FOLDERS


@check
def programs_without_mode(dry_run: DryRun) -> Iterator[Problem]:
    for path, doers in ledger(dry_run).items():
        if "bin/" in path and _is_program(path) and all(each.kind.name != "Command" for _, each in doers):
            for (verb, rendered), targets in doers.items():
                if verb == "writes" and rendered.kind.name == "CopyFile" and rendered.spec.get("mode") is None:
                    message = f"a new {path} cannot be run: a copy does not keep its source's mode"
                    problem = Problem(rendered.step.place.at("spec", "path"), message, 'set mode: "0755"')
                    yield from where_it_runs(
                        rendered, targets, problem._replace(rule="not-executable", severity=Severity.ADVISORY)
                    )


def _unfit(step: RunStep, text: str, writer: str) -> Iterator[Problem]:
    if step.kind.name == "EditFile":
        # An edit may look for what the one before it wrote.
        first = step.spec["edits"][0]["match"]
        if first.text and first.text not in text:
            message = f"{writer} writes no such text, so this edit changes nothing"
            yield Problem(step.place(first), message, severity=Severity.ADVISORY, rule="does-nothing")
    elif language := step.kind.language:
        if not _parses(language, text):
            yield Problem(step.place(("path",)), f"what {writer} writes here is not {language}", rule="content-unfit")
        elif found := re.search(r"(?m)^version *= *([123])\b", text.partition("\n[")[0]):
            policy = step.spec["versionPolicy"]
            if (policy.text or "").startswith("require-v") and policy.text != f"require-v{found[1]}":
                yield Problem(step.place(policy), f"{writer} writes version {found[1]}", rule="content-unfit")


def _parses(language: str, text: str) -> bool:
    if language == "YAML":
        flaws = Document("", text.encode(), strict=False).flaws
        return all(flaw.rule == "limit" for flaw in flaws)
    try:
        import_module("json" if language == "JSON" else "tomllib").loads(text)
    except ValueError:
        return False
    except RecursionError:
        pass
    return True


def _races(path: str, acts: list[_Act]) -> Iterator[Problem]:
    using = [act for act in acts if act[1] & {"writes", "reads", "runs"} and "makes-folder" not in act[1]]
    for (one, its), (other, theirs) in pairwise(using):
        use = other.visit.use
        together = use.step.group and (one.phase, one.visit.use.step.group) == (other.phase, use.step.group)
        if together and use.phase.parallelism != 1 and "writes" in its | theirs:
            message = f"{one.id} uses {path.removeprefix('./')} at the same time"
            yield Problem(use.step.place.at("parallelGroup"), message, "take one out of it", rule="parallel-race")
