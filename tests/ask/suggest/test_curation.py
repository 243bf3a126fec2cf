import json
import os
import pty
import subprocess
import sys

import pytest

from deck_git.ask.suggest.curation import FALLBACK
from deck_git.ask.suggest.items import kind_item
from deck_git.ask.suggest.replies import unsupported_claim
from deck_git.deck.catalog import KINDS
from tests.model_server import failure
from tests.workflows import COMPONENT, VARS, workspace

BROAD = "write or edit a config file"
QUESTION = {"question": "Which format?", "options": ["YAML", "Plain text"]}


def card(id, sentence="It does that.", evidence=None):
    return {"id": id, "sentence": sentence, "evidence": evidence or [KINDS[id].summary]}


def cards(*ids):
    return {"cards": [card(id) for id in ids]}


def ids(result):
    return [item["id"] for item in result["items"]]


@pytest.fixture
def suggest(folder, model_server):
    folder.write(workspace() | {VARS: "dataDir: /srv\npassword: Hunter2-xyz\n"})

    def run(*args, model=True):
        done = folder.deck_git("suggest", "--format", "json", *args, env=model_server.env if model else {})
        result = json.loads(done.stdout)
        assert done.returncode == (3 if result["state"] == "question" else 0), done.stderr
        return result

    return run


def test_with_no_model_the_ranked_list_is_the_answer(suggest, folder):
    (folder.path / "../empty").mkdir()
    result = suggest("make the data directory", model=False)
    assert (result["state"], result["notice"]) == ("ranked", None)
    assert {"EnsureDirectory", COMPONENT} <= set(ids(result)[:3])
    assert folder.deck_git("suggest", "turn", "off", "swap", cwd="../empty").stdout.startswith(
        "Swap  (kind, apply only)"
    )


def test_no_match_is_its_own_state_and_asks_no_model(suggest, model_server):
    result = suggest("bake sourdough bread")
    assert (result["state"], result["items"], model_server.requests) == ("empty", [], [])
    assert "Rephrase" in result["notice"]


def test_a_question_is_answered_in_a_second_call(suggest, model_server):
    model_server.script(QUESTION, {"keep": ["EditYAML", "EditFile"]}, cards("EditYAML", "EditFile"))
    first = suggest(f"{BROAD} with Hunter2-xyz")
    assert (first["state"], first["question"]) == ("question", QUESTION)
    second = suggest(BROAD, "--ids", ",".join([*ids(first), "Invented", "Swap"]), "--answer", "Which format?=YAML")
    assert (second["state"], ids(second)) == ("curated", ["EditYAML", "EditFile"])
    assert second["items"][0]["unknown"] == ["what you will give as path, edits"]
    schema = model_server.requests[1].body["response_format"]["json_schema"]["schema"]
    assert set(schema["properties"]["keep"]["items"]["enum"]) == set(ids(first))
    assert "Hunter2" not in model_server.received


def test_in_a_terminal_it_is_a_form(suggest, folder, model_server):
    model_server.script(QUESTION, {"keep": ["EditFile"]}, cards("EditFile"))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n")
    command = [sys.executable, "-m", "deck_git", "suggest", BROAD]
    streams = {"stdin": terminal, "stderr": terminal, "stdout": subprocess.PIPE}
    done = subprocess.run(command, cwd=folder.path, env=os.environ | model_server.env, text=True, **streams)
    screen = os.read(keyboard, 4096)
    assert b"2) Plain text" in screen and b"A model (scripted) wrote" in screen
    os.close(keyboard), os.close(terminal)
    assert "Plain text" in model_server.requests[1].text
    assert done.stdout.startswith("EditFile") and "It does that." in done.stdout and "EditYAML" not in done.stdout


def test_a_filter_that_keeps_nothing_is_ignored_and_questions_stop_after_three(suggest, model_server):
    model_server.script({"keep": []}, cards("EditFile"))
    result = suggest(BROAD, *["--answer", "Sure?=Yes"] * 3)
    assert (result["state"], ids(result)[0]) == ("curated", "EditFile")
    assert sorted(ids(result)) == sorted(ids(suggest(BROAD, model=False))) and len(ids(result)) >= 7


@pytest.mark.parametrize(
    "replies",
    [
        [{"question": "Which?", "options": ["This", "this"]}],
        [{"question": "Open https://example.com/ first?", "options": ["Yes", "No"]}],
        [{"question": "Which?", "options": ["One"]}, "No idea."],
    ],
)
def test_a_bad_question_is_skipped(suggest, model_server, replies):
    model_server.script(*replies, cards("EditFile"))
    assert suggest(BROAD)["state"] == "curated"


@pytest.mark.parametrize(
    "reply",
    [
        failure(401),
        "Use Swap.",
        {"cards": []},
        cards("Command"),
        {"cards": [card("Invented", evidence=["It exists."])]},
        {"cards": [card("Swap", evidence=[KINDS["Sysctl"].summary])]},
        {"cards": [card("Swap", evidence=["a"])]},
        {"cards": [card("Swap", "It is the best, and well tested.")]},
    ],
    ids=range(8),
)
def test_every_failure_gives_the_ranked_list_and_one_notice(suggest, model_server, reply):
    model_server.script(then=reply)
    assert suggest("turn off swap") == suggest("turn off swap", model=False) | {"notice": FALLBACK}


@pytest.mark.parametrize(
    ("sentence", "refused"),
    [
        ("Fully TESTED.", True),
        ("It does so safely.", True),
        ("가장 안전한 방법입니다.", True),
        ("See docs.example.com for more.", True),
        ("See http://10.0.0.5/x.", True),
        ("Works with Kubernetes 1.31.", True),
        ("Needs version 2.", True),
        ("Needs a Deck newer than v0.2.9.", False),
        ("Installs the latest of 3 packages for IPv4.", False),
    ],
)
def test_claims_that_nothing_supports_are_refused(sentence, refused):
    assert bool(unsupported_claim(sentence, [kind_item(KINDS["InstallAptPackage"])])) == refused


@pytest.mark.parametrize(("text", "words"), [(" ", "say what you want"), ("swap " * 20_000, "64 KiB")], ids=range(2))
def test_an_empty_or_endless_request_is_refused(folder, text, words):
    done = folder.deck_git("suggest", text)
    assert done.returncode == 2 and words in done.stderr
