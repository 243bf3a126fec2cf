import json
import os
import sys

import pytest

from tests.support import Project
from tests.workflows import BROKEN, COMPONENT, SCENARIO, VARS, blocked, component, importing, scenario, workspace

OTHER = "workflows/scenarios/other.yaml"


def lint(project, *args, **options):
    return blocked(project.deck_git("lint", "--format", "json", *args, **options))


def test_a_clean_workspace_passes_without_git(folder):
    assert lint(folder.write(workspace())) == []


def test_paths_start_at_the_current_folder(repo):
    repo.write(workspace("site/") | {f"site/{COMPONENT}": BROKEN})
    assert lint(repo) == [f"site/{COMPONENT}"]
    assert lint(repo, cwd="site/workflows/scenarios") == ["../components/base.yaml"]


def test_workspaces_outside_the_current_folder_are_judged_together(repo, tmp_path):
    for name in ("a", "b"):
        Project(tmp_path / name).write(workspace() | {COMPONENT: BROKEN})
    assert lint(repo, "../a", tmp_path / "b") == [f"../a/{COMPONENT}", f"../b/{COMPONENT}"]


@pytest.mark.parametrize("source", [(), ("--staged",), ("--rev", "HEAD")])
def test_each_workspace_of_a_monorepo_is_found_and_other_yaml_is_left_alone(tmp_path, source):
    clone = Project(tmp_path / "workflows" / "clone")
    clone.git("init", "-q")
    foreign = dict.fromkeys((".github/workflows/prepare.yaml", "argo/workflows/build.yaml", "compose.yaml"), "a: [")
    clone.write(workspace("a/") | workspace("b/workflows/c/") | workspace("a/outputs/copy/") | foreign).git("add", "-A")
    if "--rev" in source:
        clone.commit()
    done = clone.deck_git("lint", "--format", "json", *source)
    assert blocked(done) == []
    assert json.loads(done.stdout)["summary"]["workspaces"] == ["a", "b/workflows/c"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ((), "no Deck workspace"),
        (("absent.yaml",), "no such file"),
        (("README.md",), "not checked"),
        (("--rev", "nope"), "'nope' is not a commit"),
        (("--rev=--all",), "'--all' is not a commit"),
        (("--rev", "HEAD", "--fix"), "--fix"),
        (("--var", "token"), "NAME=VALUE"),
    ],
)
def test_what_cannot_be_checked_is_status_2_with_the_cause(repo, args, cause):
    repo.commit({"README.md": "hello"})
    done = repo.deck_git("lint", *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_repository_of_another_user_gives_gits_reason(repo):
    repo.commit(workspace())
    other_owner = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    done = repo.deck_git("lint", "--staged", env=other_owner)
    assert done.returncode == 2
    assert "safe.directory" in done.stderr
    assert lint(repo, env=other_owner) == []


def test_files_on_disk_are_judged_where_git_is_not_installed(repo):
    assert lint(repo.write(workspace() | {COMPONENT: BROKEN}), env={"PATH": ""}) == [COMPONENT]


def test_a_file_is_not_blamed_for_a_scenario_that_it_has_no_part_in(repo):
    repo.write(workspace() | {OTHER: scenario("more", kind="Nope")})
    assert lint(repo, SCENARIO) == lint(repo, COMPONENT) == []
    assert lint(repo, OTHER) == [OTHER]


def test_a_scenario_is_judged_with_what_it_imports(repo):
    assert lint(repo.write(workspace() | {COMPONENT: BROKEN}), SCENARIO) == [COMPONENT]


def test_a_fault_that_a_file_causes_elsewhere_is_shown(repo):
    assert lint(repo.write(workspace() | {VARS: "renamed: /var/lib/site\n"}), VARS) == [COMPONENT]


def test_variables_can_be_given_as_deck_takes_them(repo):
    repo.write(workspace() | {VARS: "other: 1\n", "workflows/vars/b.yaml": "dataDir: /b\n"})
    assert lint(repo, "--var", "dataDir=/a=b") == lint(repo, "-f", "vars/b.yaml") == []


def test_a_commit_is_judged_whatever_is_on_disk(repo):
    repo.commit(workspace() | {COMPONENT: BROKEN})
    repo.commit(workspace())
    assert (lint(repo, "--rev", "HEAD~"), lint(repo, "--rev", "HEAD")) == ([COMPONENT], [])


def test_with_a_base_only_new_faults_block(repo):
    repo.commit(workspace() | {COMPONENT: BROKEN})
    assert lint(repo, "--base", "HEAD") == []
    assert lint(repo.write({OTHER: scenario("more", kind="Nope")}), "--base", "HEAD") == [OTHER]


@pytest.mark.parametrize("named", [(), (COMPONENT,)])
def test_fix_keeps_the_mode_the_link_and_the_index(repo, named):
    repo.write(workspace() | {"shared/base.yaml": BROKEN})
    (repo.path / COMPONENT).unlink()
    (repo.path / COMPONENT).symlink_to("../../shared/base.yaml")
    (repo.path / "shared/base.yaml").chmod(0o640)
    repo.commit()
    done = repo.deck_git("lint", "--fix", *named)
    assert done.returncode == 0
    assert "fixed shared/base.yaml" in done.stderr
    assert repo.read("shared/base.yaml") == component()
    assert (repo.path / "shared/base.yaml").stat().st_mode & 0o777 == 0o640
    assert (repo.git("diff", "--name-only"), repo.git("diff", "--cached")) == ("shared/base.yaml", "")


def test_fix_edits_only_the_file_that_was_named_and_keeps_its_other_names(repo):
    repo.write(workspace() | {COMPONENT: BROKEN, OTHER: scenario("more", kind="EnsureDirectoy")})
    os.link(repo.path / COMPONENT, repo.path / "twin")
    assert lint(repo, "--fix", COMPONENT) == []
    assert repo.read("twin") == component()
    assert "EnsureDirectoy" in repo.read(OTHER)


def test_fix_mends_the_disk_but_a_staged_verdict_stays_on_the_index(repo):
    repo.write(workspace() | {COMPONENT: BROKEN}).git("add", "-A")
    assert lint(repo, "--staged", "--fix") == [COMPONENT]
    assert repo.read(COMPONENT) == component()


def test_staged_judges_only_the_workspaces_that_the_commit_touches(repo):
    repo.commit(workspace("a/") | workspace("b/") | {f"a/{COMPONENT}": BROKEN})
    repo.write({f"b/{VARS}": "dataDir: /b\n", "a/README.md": "x"}).git("add", "-A")
    assert lint(repo, "--staged") == []
    repo.write({"a/.deck-git.yaml": "domains: [site.example]\n"}).git("add", "-A")
    assert lint(repo, "--staged", cwd="b") == [f"../a/{COMPONENT}"]


@pytest.mark.parametrize("change", ["edit", "delete", "repoint"])
def test_staged_follows_a_workspaces_links_to_the_change(repo, change):
    repo.write({f"site/{SCENARIO}": importing("base.yaml"), "real/base.yaml": component(path="/a"), "shared/x": ""})
    (repo.path / "site/workflows/components").symlink_to("../../shared")
    (repo.path / "shared/base.yaml").symlink_to("../current/base.yaml")
    (repo.path / "current").symlink_to("real")
    repo.commit({"next/base.yaml": BROKEN})
    if change == "edit":
        repo.write({"real/base.yaml": BROKEN})
    elif change == "delete":
        repo.git("rm", "-rq", "real")
    else:
        (repo.path / "current").unlink()
        (repo.path / "current").symlink_to("next")
    repo.git("add", "-A")
    assert lint(repo, "--staged")


def test_a_commit_that_touches_no_workspace_is_silent_and_loads_no_rules(repo):
    repo.commit(workspace() | {COMPONENT: BROKEN})
    repo.write({"README.md": "x"}).git("add", "-A")
    done = repo.run(sys.executable, "-X", "importtime", "-m", "deck_git", "lint", "--staged")
    assert (done.returncode, done.stdout) == (0, "")
    assert "yaml" not in done.stderr
    assert "deck_git.lint" not in done.stderr


def test_a_fault_where_a_scenario_is_not_meant_to_run_says_so_and_the_settings_settle_it(folder):
    hosts = "hosts:\n  cp-1: {role: control-plane}\n  w-1: {role: worker, dir: /srv}\n"
    folder.write({VARS: hosts, "workflows/scenarios/worker.yaml": scenario("make", path="{{ .vars.dir }}")})
    assert "worker is not meant to run there" in folder.deck_git("lint").stdout
    folder.write({".deck-git.yaml": "scenarios: {worker: {hosts: [w-1]}}\n"})
    assert "var-undefined" not in folder.deck_git("lint").stdout


def test_a_broken_vars_file_is_not_taken_for_hosts_with_two_roles(folder):
    files = {
        f"workflows/scenarios/{name}.yaml": f"version: v1alpha1\nsteps: [{{id: {name}, kind: {kind}, spec: {spec}}}]\n"
        for name, kind, spec in (
            ("init", "InitKubeadm", "{outputJoinFile: /j}"),
            ("join", "JoinKubeadm", "{joinFile: /j}"),
        )
    }
    settings = "scenarios: {init: {hosts: [cp-1]}, join: {hosts: [w-1]}}\n"
    folder.write(files | {VARS: "hosts: [", ".deck-git.yaml": settings})
    assert blocked(folder.deck_git("lint", "--format", "json")) == [VARS]
