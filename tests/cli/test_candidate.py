import json
import shutil

import pytest

from tests.support import Project
from tests.workflows import BROKEN, COMPONENT, VARS, scenario, workspace

OTHER = "workflows/scenarios/other.yaml"


@pytest.fixture
def site(repo):
    repo.commit(workspace())
    repo.git("switch", "-qc", "deck/more")
    repo.commit({OTHER: scenario("more")}, "Add a scenario")
    repo.git("switch", "-q", "main")
    return repo


def states(site):
    listed = json.loads(site.deck_git("candidate", "list", "--format", "json").stdout)["candidates"]
    return {each["name"]: each["state"] for each in listed}


def opened(site, *name, **options):
    done = site.deck_git("candidate", "open", *name, **options)
    assert done.returncode == 0, done.stderr
    return Project(done.stdout.strip())


def test_list_tells_waiting_failing_and_merged_apart(site):
    site.git("branch", "deck/done")
    site.git("branch", "feature")
    site.git("branch", "deck/실패", site.git("commit-tree", "HEAD^{tree}", "-m", "Try\n\nDeck-Failing: out of turns"))
    assert states(site) == {"more": "waiting", "done": "merged", "실패": "failing"}
    assert "Add a scenario" in site.deck_git("candidate", "list").stdout


def test_show_gives_the_patch_and_the_verdict_on_the_merged_tree(site):
    site.commit({"README.md": "main moved on"})
    shown = json.loads(site.deck_git("candidate", "show", "--format", "json").stdout)
    assert (shown["branch"], shown["changed"], shown["summary"]["passed"]) == ("deck/more", [OTHER], True)
    opened(site).commit({COMPONENT: BROKEN})
    done = site.deck_git("candidate", "show", "deck/more")
    assert done.returncode == 1
    assert "+    kind: EnsureDirectoy" in done.stdout
    assert f"{COMPONENT}:3:" in done.stdout


def test_show_and_merge_give_the_effect(site):
    shown = json.loads(site.deck_git("candidate", "show", "--format", "json").stdout)
    assert [(each["step"], each["change"]) for each in shown["effect"]["changes"]] == [("more", "added")]
    assert "+ more (EnsureDirectory) added" in site.deck_git("candidate", "merge").stdout


def test_a_deleted_workspace_is_part_of_the_effect(site):
    scratch = opened(site)
    scratch.git("rm", "-qr", "workflows")
    scratch.commit()
    assert "- make-data (EnsureDirectory) removed" in site.deck_git("candidate", "show").stdout


def test_show_prints_neither_secrets_nor_terminal_controls(site):
    opened(site).commit({VARS: "dataDir: /srv\npassword: hunter2hunter2\n", "note": "\x1b[2Jhidden\n"})
    shown = site.deck_git("candidate", "show").stdout
    assert "hunter2" not in shown
    assert r"\x1b[2Jhidden" in shown


def test_an_unknown_or_ambiguous_name_gets_the_choices(site):
    site.git("branch", "deck/second", "deck/more")
    site.git("branch", "second")
    for name, advice in (
        ((), "more and second"),
        (("mroe",), "more and second"),
        (("second",), "deck/second or heads/"),
    ):
        done = site.deck_git("candidate", "merge", *name)
        assert done.returncode == 2
        assert advice in done.stderr


def test_a_scratch_worktree_is_not_in_git_status_and_is_no_workspace(site):
    scratch = opened(site, "more").write({COMPONENT: BROKEN})
    assert opened(site, "more").path == scratch.path
    assert not site.git("status", "--porcelain")
    assert (site.deck_git("lint").returncode, scratch.deck_git("lint").returncode) == (0, 1)


def test_a_hooks_variables_do_not_leak_into_a_scratch_worktree(site):
    index = site.path / ".git/index"
    before = index.read_bytes()
    scratch = opened(site, env={"GIT_INDEX_FILE": str(index), "GIT_DIR": ".git", "GIT_WORK_TREE": "."})
    assert index.read_bytes() == before
    assert not scratch.git("status", "--porcelain")


def test_a_worktree_deleted_by_hand_can_be_opened_again_or_dropped(site):
    shutil.rmtree(opened(site).path)
    assert (opened(site).path / OTHER).exists()
    shutil.rmtree(site.path / ".deck")
    assert site.deck_git("candidate", "drop").returncode == 0
    assert states(site) == {}


@pytest.mark.parametrize("path", [OTHER, "untracked"])
def test_drop_keeps_uncommitted_work_unless_forced(site, path):
    scratch = opened(site).write({path: "work"})
    done = site.deck_git("candidate", "drop", "more")
    assert (done.returncode, scratch.read(path), states(site)) == (2, "work", {"more": "waiting"})
    assert "--force" in done.stderr
    assert site.deck_git("candidate", "drop", "more", "--force").returncode == 0
    assert (scratch.path.exists(), states(site)) == (False, {})


def test_drop_leaves_the_users_own_branches_and_worktrees_alone(site):
    site.git("switch", "-q", "deck/more")
    assert site.deck_git("candidate", "drop", "main", "--force").returncode == 2
    assert site.deck_git("candidate", "drop", "more", "--force").returncode == 2
    assert site.git("branch", "--format=%(refname:short)").split() == ["deck/more", "main"]


def test_dropping_a_candidate_keeps_the_work_in_one_that_was_opened_from_its_worktree(site):
    site.git("branch", "deck/second")
    second = opened(opened(site, "more"), "second").write({"notes.txt": "not committed"})
    assert site.deck_git("candidate", "drop", "more").returncode == 0
    assert second.read("notes.txt") == "not committed"


def test_merging_a_candidate_from_its_own_worktree_is_no_success(site):
    done = opened(site).deck_git("candidate", "merge", "more")
    assert done.returncode == 2
    assert "you are on deck/more itself" in done.stderr
