"""`candidate merge`, with real hooks standing in for whatever happens meanwhile."""

import json
import shutil

import pytest

from tests.support import Project
from tests.workflows import BROKEN, COMPONENT, VARS, blocked, component, scenario, workspace

OTHER = "workflows/scenarios/other.yaml"
GOOD = {OTHER: scenario("more", path="{{ .vars.dataDir }}/more")}


@pytest.fixture
def site(repo):
    repo.commit(workspace() | {"README.md": "read me\n"})
    return repo


def propose(site, files, branch="deck/change"):
    site.git("switch", "-qc", branch)
    tip = site.commit(files)
    site.git("switch", "-q", "main")
    return tip


def merge(site, *args):
    return site.deck_git("candidate", "merge", *args)


def hook(site, name, script):
    site.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (site.path / ".git/hooks" / name).chmod(0o755)


def state(site):
    commands = ("for-each-ref", "status --porcelain", "diff HEAD", "stash list", "worktree list")
    return [site.git(*command.split()) for command in commands]


def refused(site, status, *args):
    before = state(site)
    done = merge(site, *args)
    assert done.returncode == status, done.stderr
    assert state(site) == before
    return done


def test_any_good_branch_is_merged_as_the_user_and_other_edits_are_kept(site):
    tip = propose(site, GOOD, "feature")
    base = site.commit({"later": "x"})
    site.write({"README.md": "staged"}).git("add", "-A")
    assert merge(site.write({"later": "unstaged"}), "feature").returncode == 0
    assert site.git("log", "-1", "--format=%cn %P") == f"Operator {base} {tip}"
    assert site.git("status", "--porcelain") == "M  README.md\n M later"
    assert site.read(OTHER) == GOOD[OTHER]
    assert len(site.git("worktree", "list").splitlines()) == 1
    assert "already" in merge(site, "feature").stderr


def test_two_branches_that_each_pass_do_not_merge_into_a_broken_tree(site):
    propose(site, {VARS: "data: /srv\n", COMPONENT: component(path="{{ .vars.data }}")}, "deck/rename")
    propose(site, GOOD, "deck/use")
    assert merge(site, "rename").returncode == 0
    assert blocked(refused(site, 1, "use", "--format", "json")) == [OTHER]


def test_an_old_fault_does_not_stop_a_merge_even_with_the_hooks_installed(site):
    site.commit({COMPONENT: BROKEN})
    propose(site, GOOD)
    site.deck_git("hook", "install")
    assert merge(site).returncode == 0


def test_a_candidate_cannot_lower_a_rule_for_itself(site):
    propose(site, {VARS: "other: 1\n", ".deck-git.yaml": 'rules:\n  var-undefined: "off"\n'})
    assert "var-undefined" in refused(site, 1).stdout


def test_an_input_that_a_candidate_declares_is_listed_with_what_it_silences(site):
    propose(site, {VARS: "other: 1\n", ".deck-git.yaml": "inputs: [dataDir]\n"})
    summary = json.loads(merge(site, "--format", "json").stdout)["summary"]
    assert summary["passed"]
    assert "dataDir" in summary["loosened"][0]
    assert [each["finding"]["rule"] for each in summary["silenced"]] == ["var-undefined"]


def test_a_conflict_names_the_file_and_the_way_out(site):
    propose(site, {VARS: "dataDir: /a\n"})
    site.commit({VARS: "dataDir: /b\n"})
    done = refused(site, 1, "--format", "json")
    assert json.loads(done.stdout)["conflicts"] == [VARS]
    assert "candidate open" in done.stderr


@pytest.mark.parametrize("path", [VARS, OTHER, "ignored"])
def test_a_file_in_the_way_is_never_overwritten_or_stashed(site, path):
    propose(site, GOOD | {VARS: "dataDir: /a\n", "ignored": "theirs"})
    site.git("config", "merge.autoStash", "true")
    site.write({".git/info/exclude": "ignored\n", path: "my work"})
    assert path in refused(site, 2).stderr
    assert site.read(path) == "my work"


def test_the_users_hooks_run_once_and_can_refuse(site):
    propose(site, GOOD)
    site.git("config", "core.hooksPath", ".git/hooks")
    for name in ("pre-merge-commit", "post-merge", "post-checkout"):
        hook(site, name, f'test -f {OTHER} && echo {name} >> "$(dirname "$0")/log"')
    hook(site, "commit-msg", "echo no ticket; exit 1")
    assert "no ticket" in refused(site, 2).stderr
    hook(site, "commit-msg", 'echo "Ticket: 7" >> "$1"')
    assert merge(site).returncode == 0
    assert "Ticket: 7" in site.git("log", "-1")
    assert site.read(".git/hooks/log").split() == ["pre-merge-commit", "pre-merge-commit", "post-merge"]


def test_a_hook_that_alters_the_tree_gets_nothing_unjudged_in(site):
    propose(site, GOOD)
    hook(site, "pre-merge-commit", f"echo 'steps: [' > {COMPONENT}; git add {COMPONENT}")
    merge(site)
    assert site.deck_git("lint", "--rev", "HEAD").returncode == 0
    assert site.read(COMPONENT) == component()


def test_a_tree_that_a_merge_driver_made_is_judged_again(site):
    site.commit({VARS: "# a\n#\n#\n#\ndataDir: /srv\n", ".gitattributes": "vars.yaml merge=own\n"})
    propose(site, {VARS: "# b\n#\n#\n#\ndataDir: /srv\n"})
    site.commit({VARS: "# a\n#\n#\n#\ndataDir: /opt\n"})
    site.git("config", "merge.own.driver", "echo 'a: [' > %A")
    assert VARS in blocked(refused(site, 1, "--format", "json"))


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_the_merge_is_signed_if_the_users_commits_are(site, tmp_path):
    propose(site, GOOD)
    for key, value in {"gpg.format": "ssh", "user.signingKey": tmp_path / "key", "commit.gpgSign": "true"}.items():
        site.git("config", key, value)
    refused(site, 2)
    site.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    assert merge(site).returncode == 0
    assert "SSH SIGNATURE" in site.git("cat-file", "commit", "HEAD")


def test_a_linear_history_stays_linear(site):
    tip = propose(site, GOOD)
    site.git("config", "merge.ff", "only")
    assert merge(site).returncode == 0
    assert site.git("rev-parse", "HEAD") == tip


def test_a_branch_that_moved_meanwhile_is_left_where_it_went(site):
    propose(site, GOOD)
    theirs = site.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Meanwhile")
    hook(site, "pre-merge-commit", f"git update-ref refs/heads/main {theirs}")
    done = merge(site)
    assert (done.returncode, site.git("rev-parse", "main")) == (2, theirs)
    assert "run it again" in done.stderr


def test_what_is_added_to_the_candidate_meanwhile_is_not_merged(site):
    tip, late = propose(site, GOOD), propose(site, {COMPONENT: BROKEN}, "late")
    hook(site, "pre-merge-commit", f"git update-ref refs/heads/deck/change {late}")
    assert merge(site).returncode == 0
    assert site.git("rev-parse", "HEAD^2") == tip


def test_a_second_merge_at_the_same_time_is_told_to_wait(site):
    propose(site, GOOD)
    propose(site, {"README.md": "new"}, "second")
    second = f"unset GIT_DIR GIT_INDEX_FILE; cd '{site.path}'; deck-git candidate merge second 2> .git/second; true"
    hook(site, "pre-merge-commit", second)
    assert merge(site).returncode == 0
    assert "another merge is running" in site.read(".git/second")
    assert site.read("README.md") == "read me\n"


def test_a_merge_that_is_killed_changes_nothing_and_can_be_run_again(site):
    propose(site, GOOD)
    before = state(site)
    # The scratch worktree lies in a folder named after the process that made it.
    hook(site, "commit-msg", 'kill -9 "$(basename "$(dirname "$PWD")")" $PPID')
    assert merge(site).returncode == -9
    assert state(site)[:-1] == before[:-1]
    hook(site, "commit-msg", "true")
    assert merge(site).returncode == 0
    assert len(site.git("worktree", "list").splitlines()) == 1


def test_a_detached_head_is_refused(site):
    propose(site, GOOD)
    site.git("switch", "-q", "--detach")
    assert "no branch" in refused(site, 2).stderr


def test_a_branch_with_no_commit_yet_takes_a_first_candidate(repo):
    repo.git("switch", "-qc", "deck/first")
    repo.commit(workspace())
    repo.git("switch", "-q", "--orphan", "main")
    assert merge(repo).returncode == 0
    assert repo.read(COMPONENT) == component()


def test_a_sparse_partial_clone_merges(site, tmp_path):
    site.commit({"far/away": "x", VARS: "# a\n#\n#\n#\ndataDir: /srv\n"})
    propose(site, GOOD | {VARS: "# b\n#\n#\n#\ndataDir: /srv\n"})
    site.commit({VARS: "# a\n#\n#\n#\ndataDir: /opt\n"})
    site.git("config", "uploadpack.allowFilter", "true")
    site.git("clone", "-q", "--sparse", "--filter=blob:none", f"file://{site.path}", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    done = merge(clone, "origin/deck/change")
    assert done.returncode == 0, done.stderr
    assert clone.git("show", f"HEAD:{VARS}") == "# b\n#\n#\n#\ndataDir: /opt"


@pytest.mark.parametrize("name", ["deck/planned", "heads/deck/planned", "origin/deck/planned"])
def test_a_candidate_is_bound_to_its_plan_by_any_of_its_names(site, name):
    site.git("switch", "-qc", "deck/planned")
    site.commit(GOOD, "Add a scenario\n\nDeck-Plan: 0123abcd")
    site.git("update-ref", "refs/remotes/origin/deck/planned", site.commit({"README.md": "later"}))
    site.git("switch", "-q", "main")
    done = site.deck_git("candidate", "merge", name)
    assert (done.returncode, "missing or has changed" in done.stdout) == (1, True)


def test_a_diverged_branch_is_told_to_rebase_where_history_must_stay_linear(site):
    site.git("switch", "-qc", "topic")
    site.commit(GOOD)
    site.git("switch", "-q", "main")
    head = site.commit({"README.md": "moved on"})
    site.git("config", "merge.ff", "only")
    done = site.deck_git("candidate", "merge", "topic")
    assert (done.returncode, "rebase" in done.stderr, site.git("rev-parse", "HEAD")) == (2, True, head)
