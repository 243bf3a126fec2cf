"""Handle one event of GitHub, GitHub Enterprise Server or Gitea: answer /deck commands, and run the gate.

It runs in a workflow, in a checkout of the base whose origin is the repository. It reads GITHUB_EVENT_NAME,
GITHUB_EVENT_PATH, GITHUB_REPOSITORY, GITHUB_API_URL and GITHUB_TOKEN, and DECK_ASK_* for the model.
DECK_BOT_LOGIN names the account that the bot writes as in another job.

examples:
  deck-git bot                 as a step of a workflow
  deck-git init --github       write the workflow that runs this
"""

import argparse
import os
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from deck_git.bot.api import Api
from deck_git.bot.events import Handled, handle
from deck_git.bot.form import clipped, plan_page
from deck_git.bot.gating import Checked
from deck_git.bot.gitea import connect
from deck_git.bot.origin import checkout
from deck_git.bot.payloads import Event
from deck_git.bot.standing import State
from deck_git.bot.topic import Job
from deck_git.cli.model import chosen_model
from deck_git.cli.output import show, tell
from deck_git.errors import DeckGitError, RefusedError
from deck_git.masking import Masker
from deck_git.plan.stored import plan_json
from deck_git.report.annotations import as_annotations, workflow_command
from deck_git.report.view import View

if TYPE_CHECKING:
    from deck_git.agent.session import Model

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY", "GITHUB_API_URL", "GITHUB_TOKEN")
_SUMMARY_BYTES = 1_000_000  # a runner drops a step's summary that passes 1 MiB


def configure(parser: argparse.ArgumentParser) -> None:
    """The runner's environment says everything."""


def run(args: argparse.Namespace) -> int:
    if missing := [name for name in _REQUIRED if not os.environ.get(name)]:
        raise DeckGitError(f"{', '.join(missing)} must be set. This runs in a workflow: see deck-git init --github")
    masker = Masker(os.environ.get(name, "") for name in ("GITHUB_TOKEN", "DECK_ASK_API_KEY"))
    handled, stopped = Handled(), None
    try:
        handle(_job(args, masker), handled)
    except ValidationError as error:
        fault = error.errors()[0]
        stopped = f"the forge sent an unexpected {error.title}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    except (DeckGitError, OSError) as error:
        stopped = masker.mask(str(error))
    failures = list(filter(None, (*(reply.failure for reply in handled.replies), stopped)))
    texts = [*([handled.checked.text] if handled.checked else []), *(reply.text for reply in handled.replies)]
    _summarise("\n\n---\n\n".join(texts))
    status = _report(handled.checked) if handled.checked else 0
    for failure in failures:
        show(workflow_command("error", failure, title="deck-git"))
    if handled.own_account:
        advice = f"The bot writes as {handled.own_account}, so it takes no command from them. Give it its own account."
        show(workflow_command("warning", advice, title="deck-git"))
    elif not (texts or failures):
        tell("nothing to do: no command from someone with write access is open")
    return DeckGitError.exit_status if failures else status


def _job(args: argparse.Namespace, masker: Masker) -> Job:
    name, path, repository, url, token = (os.environ[variable].strip() for variable in _REQUIRED)
    if not re.fullmatch(r"https?://\S+", url):
        raise DeckGitError("GITHUB_API_URL must be the forge's API, such as https://git.site.internal/api/v1")
    forge = connect(Api(url, token), repository, os.environ.get("DECK_BOT_LOGIN", "").strip())
    return Job(
        Event.model_validate_json(Path(path).read_text(encoding="utf-8-sig")).model_copy(update={"name": name}),
        forge,
        checkout(os.getcwd(), {**os.environ, "GITHUB_TOKEN": token}),
        lambda: _quiet_model(args),
        masker,
        os.environ.get(forge.RUN_IN_URL),
    )


def _quiet_model(args: argparse.Namespace) -> "Model | None":
    """Progress quotes the model, and a runner obeys commands in its log."""
    model = chosen_model(args)
    return model and replace(model, progress=None)


def _report(checked: Checked) -> int:
    standing, step = checked.standing, checked.standing.step
    if standing.judgement and standing.judgement.verdict.workspaces:
        show(as_annotations(standing.judgement.verdict, View()))
    if standing.fault:
        show(workflow_command("error", f"{step.headline} {step.advice}", title="deck-git"))
    for refusal in checked.unwritten[:1]:
        show(workflow_command("warning", f"The result is in this job alone: {refusal}", title="deck-git"))
    tell(f"deck-git/gate is {step.state}: {step.headline}")
    _append("GITHUB_OUTPUT", f"status={step.state}\npull-request={checked.pull or ''}")
    if standing.plan and os.environ.get("GITHUB_OUTPUT"):
        folder = Path(tempfile.mkdtemp(prefix="deck-plan-", dir=os.environ.get("RUNNER_TEMP")))
        (folder / "plan.json").write_bytes(plan_json(standing.plan))
        (folder / "plan.md").write_bytes(plan_page(standing.plan).encode())
        _append("GITHUB_OUTPUT", f"plan={folder}")
    # Where no status can be set, the job's own result must not pass for it.
    refused = step.state is State.FAILURE or (step.state is State.PENDING and checked.unwritten)
    return RefusedError.exit_status if refused else 0


def _summarise(text: str) -> None:
    room = len(text.encode()[:_SUMMARY_BYTES].decode(errors="ignore"))
    _append("GITHUB_STEP_SUMMARY", clipped(text, "`deck-git lint` and `deck-git diff` show it all.", room))


def _append(variable: str, text: str) -> None:
    if text and (path := os.environ.get(variable)):
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"{text}\n")
