"""The routes of `ask` that only read: a question, an explanation and a review."""

import argparse

from deck_git.agent.session import Model
from deck_git.ask import answering
from deck_git.ask.review import review as reviewed
from deck_git.ask.routes import Route
from deck_git.cli import output
from deck_git.cli.ask_site import Site
from deck_git.cli.model import by_model
from deck_git.report.findings import FORMATS, verdict_data
from deck_git.report.terminal import one_line, printable


def answer(site: Site, route: Route, request: str, model: Model | None, args: argparse.Namespace) -> int:
    if route is Route.EXPLAIN:
        site.location.workspaces()
    heading = [f"{by_model(model, 'this answer, and may be wrong')}\n\n"] if model else []

    def show(text: str) -> None:
        print(heading.pop() if heading else "", printable(text), sep="", end="", flush=True)

    task = answering.explain if route is Route.EXPLAIN else answering.question
    result = task(site.subject, request, model, show if args.format == "text" else None)
    site.save_transcript(result.transcript)
    if result.notice:
        output.tell(result.notice)
    if args.format == "json":
        facts = {"byModel": result.by_model, "notice": result.notice or None}
        output.show_json({"route": route, **facts, "answer": result.text})
    elif not result.by_model:
        output.show(result.text)
    return 0


def review(site: Site, request: str, model: Model | None, args: argparse.Namespace) -> int:
    site.location.workspaces()
    result, view = reviewed(site.subject, request, model), output.view(site.location.folder)
    site.save_transcript(result.transcript)
    remarks = [each.model_copy(update={"path": view.path(each.path)}) for each in result.remarks]
    if result.notice:
        output.tell(result.notice)
    if args.format == "json":
        advice = {"remarks": [each.model_dump() for each in remarks], "notice": result.notice or None}
        output.show_json({"route": Route.REVIEW, **verdict_data(result.verdict, view), **advice})
    else:
        if model and remarks:
            output.show(by_model(model, "these remarks, which are advice only"))
        for each in remarks:
            output.show(f"{one_line(each.path)}:{each.line}: {one_line(each.message)}\n   > {one_line(each.quote)}\n\n")
        output.show(FORMATS["text"](result.verdict, view))
    return 0 if result.verdict.passed else 1
