"""Shows a judged change to the person who decides on it."""

from collections.abc import Mapping

from deck_git.cli import output
from deck_git.cli.location import Location
from deck_git.gate.judgement import Judgement
from deck_git.masking import Masker
from deck_git.report.findings import FORMATS, verdict_data
from deck_git.report.terminal import printable


def show_review(judgement: Judgement, output_format: str, facts: Mapping[str, object], *, patch: bool) -> None:
    """Print the patch if asked, then the verdict. `facts` are further keys for JSON."""
    view = output.view(Location(judgement.after.repository.folder, judgement.after).folder)
    text = Masker().mask(judgement.patch()) if patch else None
    if output_format == "json":
        changed = [view.path(path) for path in judgement.changed]
        output.show_json({**facts, "changed": changed, "patch": text, **verdict_data(judgement.verdict, view)})
        return
    if text:
        output.show(printable(text) + "\n")
    output.show(FORMATS["text"](judgement.verdict, view))
