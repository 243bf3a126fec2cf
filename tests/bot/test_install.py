"""`init --github`, and the linters' view of what it writes."""

import json
import re
import shutil
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from tests.support import PROJECT

WORKFLOW = ".github/workflows/deck-git.yml"
ACTION = f"site/deck-git@{'1f' * 20}"


@pytest.fixture
def installed(repo):
    assert repo.deck_git("init", "--github", "--action", ACTION).returncode == 0
    return repo


def test_the_gate_job_holds_no_secret_and_no_job_checks_out_a_pull_request(installed):
    workflow = yaml.safe_load(installed.read(WORKFLOW))
    assert workflow["permissions"] == {}
    assert "secrets." not in str(workflow["jobs"]["gate"])
    assert workflow["jobs"]["gate"]["permissions"]["contents"] == "read"
    inputs = yaml.safe_load((PROJECT / "action.yml").read_text())["inputs"]
    for job in workflow["jobs"].values():
        checkout, bot, *_ = job["steps"]
        assert checkout["with"] == {
            "ref": "${{ github.event.repository.default_branch }}",
            "persist-credentials": False,
        }
        assert bot["uses"] == ACTION
        assert bot["with"].keys() <= inputs.keys()
    assert yaml.safe_load(installed.read(".github/ISSUE_TEMPLATE/deck.yml"))["labels"] == ["deck"]


def installed_from(folder, **origin):
    """The environment in which deck-git seems to have been installed from there."""
    record = {"METADATA": "Name: deck-git\nVersion: 0.1\n", "direct_url.json": json.dumps(origin)}
    folder.write({f"site/deck_git-0.1.dist-info/{name}": text for name, text in record.items()})
    return {"PYTHONPATH": str(folder.path / "site")}


def test_it_says_what_to_fill_in_when_it_cannot_know_the_action(repo):
    (repo.path / "sub").mkdir()
    done = repo.deck_git("init", "--github", cwd="sub", env=installed_from(repo))
    assert "replace OWNER/deck-git@" in done.stderr
    assert "uses: OWNER/deck-git@" in repo.read(WORKFLOW)


@pytest.mark.parametrize("url", ["https://git.site.internal/ops/deck-git.git", "git@git.site.internal:ops/deck-git"])
def test_it_names_the_clone_that_it_was_installed_from(repo, url):
    commit = repo.commit({"README.md": "A clone"})
    repo.git("remote", "add", "origin", url)
    repo.deck_git("init", "--github", env=installed_from(repo, url=repo.path.as_uri(), dir_info={}))
    assert f"uses: ops/deck-git@{commit}" in repo.read(WORKFLOW)


def test_the_action_pins_every_dependency():
    pins = dict(re.findall(r"(?m)^(\S+)==(\S+)", (PROJECT / "deck_git/bot/requirements.txt").read_text()))
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    for needed in map(Requirement, project["project"]["dependencies"] + project["build-system"]["requires"]):
        assert pins.get(needed.name, "0") in needed.specifier, f"renew requirements.txt for {needed}"


def test_a_bad_action_writes_nothing(repo):
    done = repo.deck_git("init", "--github", "--action", "x\n  run: y")
    assert done.returncode == 2
    assert "OWNER/REPOSITORY@COMMIT" in done.stderr
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", [("actionlint",), ("zizmor", "--offline", "--persona=pedantic", ".")])
@pytest.mark.parametrize("options", [(), ("--action", ACTION)])
def test_linters_pass_the_workflow_and_the_action(repo, command, options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on PATH; .ci/run installs it")
    repo.deck_git("init", "--github", *options)
    repo.write({"action.yml": (PROJECT / "action.yml").read_bytes()})
    done = repo.run(*command)
    assert done.returncode == 0, done.stdout + done.stderr
    assert repo.read(WORKFLOW).count("zizmor: ignore") == 1
