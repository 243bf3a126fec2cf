"""Installs the project as its users do. pip needs its index, for the build backend and the dependencies."""

import shutil
import sys

import pytest

from tests.support import PROJECT, Project


def succeed(project, *command, **options):
    done = project.run(*map(str, command), **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(source):
    succeed(source, sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "../wheels", ".")
    return next(source.path.parent.glob("wheels/*.whl"))


def as_git_url(source):
    return f"git+{source.path.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_guards_a_repository_with_its_own_hooks(tmp_path, repo, package):
    source = Project(tmp_path / "source")
    left_out = shutil.ignore_patterns(".*", "__pycache__", "tests")
    shutil.copytree(PROJECT, source.path, ignore=left_out, dirs_exist_ok=True)
    source.git("init")
    source.commit()
    programs = tmp_path / "venv/bin"
    succeed(repo, sys.executable, "-m", "venv", "--without-pip", programs.parent)
    succeed(
        repo, sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile", package(source)
    )
    shutil.rmtree(source.path)
    alone = {"PATH": f"{programs}:{shutil.which('git').removesuffix('/git')}:/usr/bin:/bin"}

    succeed(repo, "git", "deck", "init", env=alone)
    for hook in ("pre-commit", "pre-push", "pre-receive"):
        succeed(repo, "git", "deck", "hook", "install", hook, env=alone)
        assert str(programs) in repo.read(f".git/hooks/{hook}")
    repo.git("add", ".")
    repo.git("commit", "-m", "Start", env=alone)
    repo.git("rm", "workflows/components/jq.yaml")
    refused = repo.run("git", "commit", "-m", "Break", env=alone)
    assert refused.returncode == 1
    assert "workflows/scenarios/apply.yaml:" in refused.stderr
