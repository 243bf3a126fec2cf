"""Shows a judged change to the person who decides on it."""

from collections.abc import Mapping

from deck_git.cli import output
from deck_git.cli.location import Location
from deck_git.gate.judgement import Judgement
from deck_git.lint.effect import Effect, effect_of, load
from deck_git.masking import Masker
from deck_git.report.effect import effect_data, effect_text
from deck_git.report.findings import FORMATS, verdict_data
from deck_git.report.terminal import printable
from deck_git.report.view import View


def show_review(judgement: Judgement, output_format: str, facts: Mapping[str, object], *, patch: bool) -> None:
    """Print the patch and its effect if asked, then the verdict. `facts` are further keys for JSON."""
    if output_format == "json":
        output.show_json({**facts, **review_data(judgement, patch=patch)})
        return
    view = _view(judgement)
    if patch and (text := _masked_patch(judgement)):
        output.show(f"{printable(text)}\n{effect_text(_effect(judgement), view)}\n\n")
    output.show(FORMATS["text"](judgement.verdict, view))


def review_data(judgement: Judgement, *, patch: bool) -> dict[str, object]:
    view = _view(judgement)
    return {
        "changed": [view.path(path) for path in judgement.changed],
        "patch": _masked_patch(judgement) if patch else None,
        "effect": effect_data(_effect(judgement), view) if patch else None,
        **verdict_data(judgement.verdict, view),
    }


def _view(judgement: Judgement) -> View:
    return output.view(Location(judgement.after.repository.folder, judgement.after).folder)


def _effect(judgement: Judgement) -> Effect:
    return effect_of(judgement.before, judgement.after, judgement.verdict.workspaces)


def _masked_patch(judgement: Judgement) -> str:
    """A hunk may hold a secret without the key that shows it to be one, so the workspaces' own are looked for too."""
    sides = (load(side, root) for side in (judgement.before, judgement.after) for root in judgement.verdict.workspaces)
    return Masker(secret for side in sides if side for secret in side.masker.known).mask(judgement.patch())
