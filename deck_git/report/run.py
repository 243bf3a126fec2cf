"""One host's run of a workflow, as text and as JSON."""

import json
from collections.abc import Callable, Iterator
from itertools import groupby

from deck_git.deck.values import Path, Value, dotted
from deck_git.lint.preview import Preview, PreviewStep
from deck_git.report.json import as_json
from deck_git.report.terminal import Style, one_line, paint
from deck_git.report.view import View
from deck_git.report.wording import counted

INDENT = "  "
_INLINE_LIST = 80  # characters


def run_text(preview: Preview, view: View) -> str:
    host, family, arch = preview.machine
    title = f"{preview.name} on {host or 'a host that vars.yaml does not list'} ({family}, {arch})"
    blocks = [[paint(one_line(title), Style.BOLD, view.colour)]]
    for phase, steps in groupby(preview.steps, lambda step: step.phase):
        heading = paint(one_line(f"phase {phase}"), Style.BOLD, view.colour)
        blocks.append([heading, *(INDENT + line for step in steps for line in _step(step, view))])
    blocks.append([*(_failure(failure, view) for failure in preview.failures), _summary(preview)])
    return "\n\n".join("\n".join(block) for block in blocks)


def _step(step: PreviewStep, view: View) -> Iterator[str]:
    heading = f"{step.id or '(no id)'} ({step.kind})"
    if step.runs is False and not step.failures:
        yield paint(one_line(f"{heading} skipped; false: {step.condition}"), Style.DIM, view.colour)
        return
    undecided = f" if the site finds: {step.condition}" if step.runs is None else ""
    yield paint(one_line(heading), Style.CYAN, view.colour) + one_line(undecided)
    yield from (INDENT * 2 + _failure(failure, view) for failure in step.failures)
    for values in (step.spec, step.settings):
        yield from (INDENT * 2 + one_line(line.expandtabs(4)) for line in _fields(values, ()) if values)


def _fields(value: Value, path: Path) -> Iterator[str]:
    inline = json.dumps(value, ensure_ascii=False)
    if (type(value) is dict and value) or (type(value) is list and len(inline) > _INLINE_LIST):
        for key, child in value.items() if type(value) is dict else enumerate(value):
            yield from _fields(child, (*path, key))
    elif type(value) is str and "\n" in value.rstrip("\n"):
        yield f"{dotted(path)}:"
        yield from (f"{INDENT}| {line}" for line in value.removesuffix("\n").split("\n"))
    else:
        yield f"{dotted(path)}: {inline}"


def _failure(text: str, view: View) -> str:
    return f"{paint('error:', Style.RED, view.colour)} {one_line(text)}"


def _summary(preview: Preview) -> str:
    states = ["failing" if step.failures else step.runs for step in preview.steps]
    words = {True: "to run", None: "left to the site", False: "skipped", "failing": "failing"}
    counts = ", ".join(f"{states.count(state)} {word}" for state, word in words.items() if state in states)
    advice = " Deck would not get through this; deck-git lint says more." if preview.fails else ""
    return f"{counted(len(states), 'step')}{counts and ': '}{counts}.{advice}"


def _run_json(preview: Preview, view: View) -> str:
    keys = ("id", "kind", "phase", "runs", "spec")
    return as_json({"steps": [{key: getattr(step, key) for key in keys} for step in preview.steps]})


FORMATS: dict[str, Callable[[Preview, View], str]] = {"text": run_text, "json": _run_json}
