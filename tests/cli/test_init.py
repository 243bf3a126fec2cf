import json

import pytest

from deck_git.deck.scaffold import MINIMAL, STARTER

OWN = {"workflows/scenarios/own.yaml": "version: v1alpha1\nsteps:\n  - {id: say, kind: Message, spec: {message: hi}}\n"}


def files(project):
    found = (path.relative_to(project.path) for path in project.path.rglob("*") if path.is_file())
    return {str(path): project.read(path) for path in found if ".git" not in path.parts}


@pytest.mark.parametrize("scaffold", [STARTER, MINIMAL])
def test_a_new_workspace_has_no_finding(folder, scaffold):
    assert json.loads(folder.write(scaffold).deck_git("lint", "--format", "json").stdout)["findings"] == []


def test_the_starter_can_be_committed_and_a_typo_in_it_cannot(repo):
    assert repo.deck_git("init").returncode == 0
    repo.git("add", ".")
    repo.git("commit", "-m", "Start")
    repo.write({"workflows/components/jq.yaml": repo.read("workflows/components/jq.yaml").replace("mode:", "mdoe:")})
    done = repo.run("git", "commit", "-am", "Typo")
    assert done.returncode == 1
    assert "mdoe" in done.stderr


def test_what_deck_generates_is_ignored(repo):
    repo.deck_git("init")
    repo.commit()
    repo.write({"deck": "x", "outputs/files/jq": "x", ".deck/manifest.json": "x", "bundle.tar": "x"})
    assert repo.git("status", "--porcelain") == ""


def test_a_second_run_changes_nothing(repo):
    repo.deck_git("init")
    before = files(repo.write({"workflows/vars.yaml": "mine: 1\n"}))
    assert repo.deck_git("init").returncode == 0
    assert files(repo) == before


@pytest.mark.parametrize(("root", "cwd"), [("", "."), ("", "workflows/scenarios"), ("sites/a/", ".")])
def test_an_existing_workspace_gets_the_hook_and_no_workflow(repo, root, cwd):
    own = {root + name: text for name, text in OWN.items()}
    assert repo.write(own).deck_git("init", cwd=cwd).returncode == 0
    assert files(repo).keys() - {".gitignore"} == own.keys()
    assert (repo.path / ".git/hooks/pre-commit").exists()


def test_files_that_were_there_stay_and_the_result_still_passes(repo):
    mine = {"workflows/vars.yaml": "# mine\n", ".gitignore": "outputs\n*.tar\n"}
    done = repo.write(mine).deck_git("init")
    assert mine.items() <= files(repo).items()
    assert "add these lines: /.deck/ /deck\n" in done.stderr
    assert repo.deck_git("lint", "--strict").returncode == 0


def test_where_pre_commit_owns_the_hook_it_prints_the_stanza(repo):
    repo.write({".pre-commit-config.yaml": "repos: []\n"})
    repo.run("pre-commit", "install", env={"PRE_COMMIT_HOME": str(repo.path.parent / "cache")})
    hook = repo.read(".git/hooks/pre-commit")
    done = repo.deck_git("init")
    assert done.returncode == 0
    assert "- id: deck-git" in done.stdout
    assert repo.read(".git/hooks/pre-commit") == hook


def test_outside_a_repository_it_writes_the_workspace_and_says_how_to_get_the_hook(folder):
    done = folder.deck_git("init")
    assert done.returncode == 0
    assert "not a git repository" in done.stderr
    assert files(folder).keys() == {*STARTER, ".gitignore"}


def test_a_bare_repository_gets_no_workspace(folder):
    folder.git("init", "--bare")
    assert folder.deck_git("init").returncode == 2
    assert not (folder.path / "workflows").exists()


def test_a_file_in_the_way_is_named(repo):
    done = repo.write({"workflows": "text"}).deck_git("init")
    assert done.returncode == 2
    assert "workflows: File exists" in done.stderr
    assert repo.read("workflows") == "text"
