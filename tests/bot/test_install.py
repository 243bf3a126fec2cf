"""`init --github`, and the linters' view of what it writes."""

import shutil

import pytest
import yaml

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


def test_it_says_what_to_fill_in_when_it_cannot_know_the_action(repo):
    (repo.path / "sub").mkdir()
    done = repo.deck_git("init", "--github", cwd="sub")
    assert "replace OWNER/deck-git@" in done.stderr
    assert "uses: OWNER/deck-git@" in repo.read(WORKFLOW)


def test_a_bad_action_writes_nothing(repo):
    done = repo.deck_git("init", "--github", "--action", "x\n  run: y")
    assert done.returncode == 2
    assert "OWNER/REPOSITORY@COMMIT" in done.stderr
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", [("actionlint",), ("zizmor", "--offline", "--persona=pedantic", ".")])
def test_linters_pass_the_workflow_and_the_action(installed, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on PATH; .ci/run installs it")
    installed.write({"action.yml": (PROJECT / "action.yml").read_bytes()})
    done = installed.run(*command)
    assert done.returncode == 0, done.stdout + done.stderr
    assert installed.read(WORKFLOW).count("zizmor: ignore") == 1
