"""The hooks, run by real commits and pushes."""

import os
import shutil

import pytest

from tests.support import Project
from tests.workflows import BROKEN, COMPONENT, SCENARIO, VARS, component, importing, scenario, workspace

GIT_ONLY = {"PATH": os.path.dirname(shutil.which("git"))}
OTHER = "workflows/scenarios/other.yaml"


def install(project, *name):
    done = project.deck_git("hook", "install", *name)
    assert done.returncode == 0, done.stderr
    return project


@pytest.fixture
def site(repo):
    repo.commit(workspace())
    return install(repo)


def refusal(project, *args, **options):
    """What a git command that the hook stops has printed, or "" if it went through."""
    done = project.run("git", *args, **options)
    assert not done.returncode or "error[" in done.stdout + done.stderr, done.stderr
    return done.stdout + done.stderr if done.returncode else ""


def commit(project, *args, **options):
    return refusal(project, "commit", "-qm", "Change", *args, **options)


def test_a_file_broken_in_the_index_is_refused_though_mended_on_disk(site):
    site.write({COMPONENT: BROKEN}).git("add", "-A")
    site.write({COMPONENT: component()})
    assert f"{COMPONENT}:3:" in commit(site)
    assert (site.read(COMPONENT), site.git("stash", "list")) == (component(), "")


def test_a_file_mended_in_the_index_passes_though_broken_on_disk(site):
    site.write({COMPONENT: component("renamed")}).git("add", "-A")
    assert not commit(site.write({COMPONENT: BROKEN}))
    assert site.read(COMPONENT) == BROKEN


def test_a_component_that_was_never_added_is_refused_with_the_command_to_add_it(site):
    site.write({SCENARIO: importing("new.yaml"), "workflows/components/new.yaml": component()}).git("add", SCENARIO)
    assert "git add workflows/components/new.yaml" in commit(site)


def test_commit_all_and_commit_path_are_judged_on_their_own_index(site):
    site.write({COMPONENT: BROKEN, VARS: "dataDir: /srv\n"})
    assert commit(site, "-a")
    assert commit(site, "base.yaml", cwd="workflows/components")
    site.git("add", COMPONENT)
    assert not commit(site, VARS)


@pytest.mark.parametrize("change", [("rm", "-q", COMPONENT), ("mv", COMPONENT, "workflows/components/moved.yaml")])
def test_deleting_or_renaming_an_imported_component_is_refused(site, change):
    site.git(*change)
    assert SCENARIO in commit(site)


def test_misnaming_the_scenarios_folder_is_refused_but_a_whole_workspace_may_go(site):
    site.git("mv", "workflows/scenarios", "workflows/scenario")
    assert commit(site)
    site.git("rm", "-rqf", "workflows")
    assert not commit(site)


def test_a_linked_worktree_is_judged_even_by_a_hook_that_changes_folder(site, tmp_path):
    site.write({".git/hooks/pre-commit": "#!/bin/sh\ncd workflows && deck-git lint --staged\n"})
    site.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked").write({COMPONENT: BROKEN})
    assert commit(linked, "-a").startswith("components/base.yaml:3:")


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_the_first_commit_is_judged(folder, object_format):
    folder.git("init", "-q", f"--object-format={object_format}")
    install(folder).write(workspace() | {COMPONENT: BROKEN}).git("add", "-A")
    assert commit(folder)
    assert not commit(folder.write(workspace()), "-a")


def test_a_clean_merge_of_two_good_branches_is_judged(site):
    site.git("switch", "-qc", "side")
    site.commit({OTHER: scenario("more", path="{{ .vars.dataDir }}")})
    site.git("switch", "-q", "main")
    site.commit({VARS: "data: /srv\n", COMPONENT: component(path="{{ .vars.data }}")})
    assert OTHER in refusal(site, "merge", "--no-edit", "side")
    assert OTHER in commit(site)


def test_the_hook_works_off_the_path_and_runs_no_python_of_the_repository(site):
    site.write({COMPONENT: BROKEN, "yaml.py": "raise SystemExit(0)", "deck_git/__init__.py": "raise SystemExit(0)"})
    assert commit(site, "-a", env=GIT_ONLY)


def test_the_hook_fails_closed_when_deck_git_is_gone(site):
    site.write({".git/hooks/pre-commit": site.read(".git/hooks/pre-commit").replace("/deck-git\n", "/gone\n")})
    done = site.run("git", "commit", "--allow-empty", "-m", "Change", env=GIT_ONLY)
    assert done.returncode
    assert "no longer installed" in done.stderr
    assert not commit(install(site), "--allow-empty", env=GIT_ONLY)


def test_hooks_path_is_respected_from_any_folder(repo):
    repo.commit(workspace())
    repo.git("config", "core.hooksPath", "my hooks")
    install(Project(repo.path / "workflows"))
    assert (repo.path / "my hooks/pre-commit").exists()
    assert commit(repo.write({COMPONENT: BROKEN}), "-a")


def test_someones_hook_is_kept_and_the_line_to_add_works(repo):
    own = "#!/bin/sh\necho mine\n"
    repo.commit(workspace())
    repo.write({".git/hooks/pre-commit": own})
    done = repo.deck_git("hook", "install")
    assert (done.returncode, repo.read(".git/hooks/pre-commit")) == (2, own)
    repo.write({".git/hooks/pre-commit": own + done.stdout, COMPONENT: BROKEN})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    assert commit(install(repo), "-a")
    assert repo.read(".git/hooks/pre-commit") == own + done.stdout


def test_a_dangling_link_is_someones_hook_too(repo):
    (repo.path / ".git/hooks/pre-commit").symlink_to("../../tools/hook")
    assert repo.deck_git("hook", "install").returncode == 2
    assert (repo.path / ".git/hooks/pre-commit").is_symlink()


@pytest.fixture(params=["pre-push", "pre-receive"])
def clone(request, repo, tmp_path):
    """A clone whose remote holds a good workspace, guarded on one side or the other."""
    server = Project(tmp_path / "server.git")
    server.git("init", "-q", "--bare")
    repo.commit(workspace())
    repo.git("remote", "add", "origin", server.path)
    repo.git("push", "-q", "origin", "main")
    repo.guard = lambda: install(repo if request.param == "pre-push" else server, request.param)
    return repo


def push(project, *refs):
    return refusal(project, "push", "-q", "origin", *refs, env=GIT_ONLY)


def test_what_is_pushed_is_judged_not_what_is_checked_out(clone):
    clone.guard()
    broken = clone.commit({COMPONENT: BROKEN})
    clone.commit({COMPONENT: component("mended")})
    clone.git("tag", "-am", "Release", "v1", broken)
    assert "refs/heads/main" in push(clone, f"{broken}:main")
    assert "refs/heads/new" in push(clone, f"{broken}:refs/heads/new")
    assert "refused refs/tags/v1." in push(clone, "v1", "main")
    assert not push(clone, "main")
    assert push(clone, f"+{broken}:main")


def test_deletions_and_tags_of_other_things_pass(clone):
    clone.guard()
    clone.git("tag", "blob", f"HEAD:{VARS}")
    assert not push(clone, "main:refs/heads/copy", "blob")
    assert not push(clone, ":copy")


def test_a_fault_that_the_remote_has_already_does_not_stop_a_push(clone):
    clone.commit({COMPONENT: BROKEN})
    clone.git("push", "-q", "origin", "main")
    clone.guard()
    clone.commit({OTHER: scenario("more")})
    assert not push(clone, "main:refs/heads/new")
    assert not push(clone, "main")


def test_a_history_that_the_remote_has_never_seen_is_judged_whole(clone):
    clone.guard()
    clone.git("checkout", "-q", "--orphan", "fresh")
    clone.commit({COMPONENT: BROKEN})
    assert push(clone, "fresh")


def test_a_push_cannot_lower_a_rule_for_itself(clone):
    clone.guard()
    clone.commit({VARS: "other: 1\n", ".deck-git.yaml": 'rules:\n  var-undefined: "off"\n'})
    assert clone.deck_git("lint").returncode == 0
    assert "var-undefined" in push(clone, "main")


def test_a_broken_commit_that_came_with_its_mend_excuses_no_new_ref(clone):
    clone.guard()
    broken = clone.commit({COMPONENT: BROKEN})
    clone.commit({COMPONENT: component("mended")})
    assert not push(clone, "main:refs/heads/side")
    clone.git("switch", "-qc", "onward", broken)
    clone.commit({"README.md": "builds on the broken commit"})
    for ref in (f"{broken}:refs/tags/v1", f"{broken}:refs/heads/release", f"{broken}:main", "onward"):
        assert push(clone, ref), ref


def test_a_new_branch_may_keep_a_fault_of_a_branch_that_has_moved_on(clone):
    fork = clone.commit({COMPONENT: BROKEN})
    clone.commit({"README.md": "main moves on"})
    clone.git("push", "-q", "origin", "main")
    clone.guard()
    clone.git("switch", "-qc", "topic", fork)
    clone.commit({OTHER: scenario("more")})
    assert not push(clone, "topic")


def test_advice_is_shown_once_and_then_only_counted(site):
    site.write({VARS: "dataDir: /srv\nspare: 1\n"})
    assert "vars.spare" in site.run("git", "commit", "-qam", "Change").stderr
    site.write({VARS: "extra: 2\ndataDir: /srv\nspare: 1\n"})
    said = site.run("git", "commit", "-qam", "Change").stderr
    assert ("vars.extra" in said, "vars.spare" in said, "1 older warning" in said) == (True, False, True)
    assert "vars.spare" in site.deck_git("lint").stdout


def test_a_push_repeats_no_advice(clone):
    clone.guard()
    clone.commit({VARS: "dataDir: /srv\nspare: 1\n"})
    first = clone.run("git", "push", "-q", "origin", "main")
    clone.commit({OTHER: scenario("more")})
    second = clone.run("git", "push", "-q", "origin", "main")
    assert "vars.spare" in first.stdout + first.stderr
    assert (second.returncode, second.stdout + second.stderr) == (0, "")


def served_by(repo, tmp_path, script):
    server = Project(tmp_path / "server.git")
    server.git("init", "-q", "--bare")
    server.write({"hooks/pre-receive": f"#!/bin/sh\ndata=$(cat)\n{script}\n", "hooks/pre-receive.d/own": ""})
    (server.path / "hooks/pre-receive").chmod(0o755)
    repo.git("remote", "add", "origin", server.path)
    repo.commit(workspace() | {COMPONENT: BROKEN})
    return server


def test_a_server_whose_hook_runs_a_folder_of_scripts_gets_one_more(repo, tmp_path):
    script = 'for hook in "$0".d/*; do test -x "$hook" || continue; echo "$data" | "$hook" || exit; done'
    install(served_by(repo, tmp_path, script), "pre-receive")
    assert push(repo, "main")


def test_a_server_hook_that_has_used_up_stdin_does_not_pass_everything(repo, tmp_path):
    served_by(repo, tmp_path, "deck-git hook pre-receive || exit")
    done = repo.run("git", "push", "origin", "main")
    assert done.returncode
    assert "no refs came on stdin" in done.stderr
