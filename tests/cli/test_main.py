import os
import pty
import subprocess
import sys

import pytest

from deck_git.cli.main import COMMANDS, main

DECK_GIT = [sys.executable, "-m", "deck_git"]
MISSPELT = {"workflows/scenarios/설치.yaml": "version: v1alpha1\nsteps:\n  - {id: say, kind: Mesage, spec: {}}\n"}


def test_with_no_command_it_lists_them(folder):
    done = folder.deck_git()
    assert done.returncode == 0
    assert all(name in done.stdout for name in COMMANDS)


def test_git_knows_it_as_a_command(folder):
    assert folder.git("deck", "--version").startswith("deck-git 0.")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_an_example(folder, name):
    usage, _, description = folder.deck_git(name, "--help").stdout.partition("\n\n")
    assert f"deck-git {name}" in usage
    assert f"deck-git {name}" in description


def test_a_mistyped_command_gets_the_nearest(folder):
    done = folder.deck_git("shema")
    assert done.returncode == 2
    assert "did you mean schema?" in done.stderr


def test_a_command_may_be_in_any_letter_case(folder):
    assert folder.deck_git("Schema", "Swap", "--format", "JSON").stdout.startswith("{")


@pytest.mark.parametrize("words", [["\x1b[2J"], ["schema", "\x1b[2J"], ["schema", "Swap", "\x1b[2J"]])
def test_a_message_cannot_steer_the_terminal(folder, words):
    done = folder.deck_git(*words)
    assert done.returncode == 2
    assert r"\x1b[2J" in done.stderr
    assert "\x1b" not in done.stderr


def test_a_bug_does_not_look_like_a_refusal(monkeypatch, capsys):
    monkeypatch.setattr("deck_git.cli.schema.run", lambda args: 1 / 0)
    assert main(["schema"]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*DECK_GIT, "schema", "Swap"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
def test_a_full_disk_is_a_message():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*DECK_GIT, "schema", "Swap"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "deck-git: No space left on device\n")


@pytest.mark.parametrize("format", ["text", "json"])
def test_korean_survives_an_ascii_locale(folder, format):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    folder.write({"workflows/scenarios/a.yaml": "version: v1alpha1\nsteps:\n  - {id: say, kind: 메시지, spec: {}}\n"})
    done = folder.deck_git("lint", "--format", format, env=ascii_only)
    assert done.returncode == 1
    assert "메시지" in done.stdout


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_a_terminal_gets_colour_unless_it_declines(folder, env, coloured):
    folder.write(MISSPELT)
    screen, terminal = pty.openpty()
    subprocess.run([*DECK_GIT, "lint"], cwd=folder.path, stdout=terminal, env=os.environ | {"TERM": "xterm"} | env)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    assert b"Mesage" in shown
    assert (b"\x1b[" in shown) == coloured


def test_a_pipe_gets_no_colour(folder):
    shown = folder.write(MISSPELT).deck_git("lint").stdout
    assert "설치.yaml:3:" in shown
    assert "\x1b" not in shown


def test_bash_completes_commands_and_their_options(folder):
    folder.write({"completion.bash": folder.deck_git("completion", "bash").stdout})

    def complete(*words):
        script = f"""
            source completion.bash
            COMP_WORDS=(deck-git {" ".join(words)}) COMP_CWORD={len(words)}
            $(complete -p deck-git | sed 's/.*-F //; s/ .*//')
            echo "${{COMPREPLY[@]}}"
        """
        return folder.run("bash", "-c", script).stdout.split()

    assert complete("sch") == ["schema"]
    assert complete("lint", "--stag") == ["--staged"]
    assert {"plan", "config"} <= set(complete("ask", "''"))
    assert complete("ask", "config", "he") == ["health"]
    assert complete("ask", "plan", "--fr") == ["--from"]
    assert complete("ask", "--cre") == ["--create"]
