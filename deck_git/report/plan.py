"""A plan for its reviewer, as Markdown and for a terminal."""

import re
from collections.abc import Callable, Iterable, Iterator

from deck_git.deck.layout import COMPONENTS
from deck_git.plan.plan import Phase, Plan, PlannedFile, Question
from deck_git.report.markdown import code, fenced, paragraphs, prose, table
from deck_git.report.terminal import one_line

_AUTHORS = {
    "model": "A model wrote the summary, the purposes, the phases and the assumptions. Code checked the rest.",
    "code": "Code made this plan from the request and the workspace; no model wrote any of it.",
}
_ALWAYS = ("the planned files exist, and no other file under workflows/ changes", "the gate passes")


def command_line_answer(question: Question, value: str) -> str:
    return f"--answer {question.id}={value}"


def plan_as_markdown(plan: Plan, answer_line: Callable[[Question, str], str] = command_line_answer) -> str:
    """`answer_line` gives what a reader types to choose an option."""
    rows = ([code(file.path), _action(file), prose(file.purpose)] for file in plan.files)
    sections = {
        "Request": ["\n".join(f"> {line}".rstrip() for line in paragraphs(plan.wanted).split("\n"))],
        "Summary": [paragraphs(plan.summary)],
        "Open questions": [question_as_markdown(question, answer_line) for question in plan.open_questions],
        "Files": [table(["File", "Action", "Purpose"], rows) if plan.files else "", *_beside_files(plan, code)],
        "Phases": [_diagram(plan), _phase_table(plan)] if plan.phases else [],
        "Settled": [_bullets(f"{code(id)}: {prose(value)}" for id, value in _settled(plan).items())],
        "Assumptions": [_bullets(map(prose, plan.assumptions))],
        "Checks": [_bullets(map(prose, _checks(plan)))],
    }
    where = f" for the workspace {code(plan.workspace)}" if plan.workspace else ""
    blocks = ["# Plan", f"Plan {code(plan.short_digest)}{where}. {_AUTHORS[plan.author]}"]
    for title, parts in sections.items():
        blocks += [f"## {title}", *filter(None, parts)] if any(parts) else []
    return "\n\n".join(blocks) + "\n"


def plan_as_text(plan: Plan) -> str:
    files = (f"{_action(file)} {file.path}" + (f": {file.purpose}" if file.purpose else "") for file in plan.files)
    sections = {
        "Request": plan.wanted.splitlines(),
        "Summary": plan.summary.splitlines(),
        "Files": [*files, *_beside_files(plan, str)],
        "Phases": [f"{role}: {' > '.join(each.name for each in phases)}" for role, phases in _by_role(plan).items()],
        "Settled": [f"{id}: {value}" for id, value in _settled(plan).items()],
        "Assumptions": list(plan.assumptions),
        "Checks": _checks(plan),
        "Open questions": [question_as_text(question) for question in plan.open_questions],
    }
    shown = ("\n  ".join([title, *map(one_line, lines)]) for title, lines in sections.items() if lines)
    return "\n\n".join([f"Plan {plan.short_digest}. {_AUTHORS[plan.author]}", *shown])


def question_as_text(question: Question) -> str:
    return f"{question.id}: {question.question}" + (f" ({', '.join(question.options)})" if question.options else "")


def _action(file: PlannedFile) -> str:
    return f"{file.action} (under any name)" if file.renamable else file.action


def _beside_files(plan: Plan, quote: Callable[[str], str]) -> Iterator[str]:
    for file in (file for file in plan.files if file.instead):
        yield f"Or, with no new scenario, change any of: {', '.join(map(quote, file.instead))}."
    yield f"May also change: {', '.join([*map(quote, plan.companions), f'new files in {quote(COMPONENTS)}'])}."
    if plan.reuse:
        yield f"May be worth importing: {', '.join(map(quote, plan.reuse))}."


def _settled(plan: Plan) -> dict[str, str]:
    answered = (each for each in plan.questions if each not in plan.open_questions)
    return plan.facts | {each.id: f"{each.answer} ({each.question})" for each in answered}


def _checks(plan: Plan) -> list[str]:
    return [*map(str, plan.checks), *_ALWAYS]


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def question_as_markdown(question: Question, answer_line: Callable[[Question, str], str]) -> str:
    lines = (code(answer_line(question, value)) for value in question.options or ("VALUE",))
    return f"{prose(question.question)}\n\n{_bullets(lines)}"


def _by_role(plan: Plan) -> dict[str, list[Phase]]:
    roles: dict[str, list[Phase]] = {}
    for phase in plan.phases:
        roles.setdefault(phase.role, []).append(phase)
    return roles


def _phase_table(plan: Plan) -> str:
    rows = ([prose(phase.role), prose(phase.name), prose(phase.purpose)] for phase in plan.phases)
    return table(["Role", "Phase", "Purpose"], rows)


def _diagram(plan: Plan) -> str:
    lines = ["flowchart TB"]
    for number, (role, phases) in enumerate(_by_role(plan).items()):
        chain = " --> ".join(f'p{number}_{at}["{_label(phase.name)}"]' for at, phase in enumerate(phases))
        lines += [f'  subgraph r{number}["{_label(role)}"]', "    direction LR", f"    {chain}", "  end"]
    return fenced("\n".join(lines), "mermaid")


def _label(text: str) -> str:
    """Mermaid reads HTML, Markdown and directives even in a quoted label, so only words are kept."""
    return " ".join(re.findall(r"[\w.,-]+", one_line(text)))[:60] or "?"
