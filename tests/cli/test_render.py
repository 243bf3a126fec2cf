import json

import pytest

from deck_git.cli.main import main
from tests.support import PROJECT
from tests.workflows import workspace

SCENARIO = "workflows/scenarios/worker-join.yaml"
FILES = {
    "workflows/vars.yaml": """\
        all: {name: anyone, apiToken: t0p-s3cret}
        hosts:
          cp-1: {role: control-plane, name: first}
          node-1: {role: worker, name: short}
          node-2.site: {role: worker, name: long}
        """,
    "workflows/other.yaml": "all: {name: other}\n",
    "workflows/prepare.yaml": """\
        version: v1alpha1
        steps:
          - {id: greet, kind: Message, spec: {message: "{{ .vars.name }}"}}
        """,
    SCENARIO: """\
        version: v1alpha1
        steps:
          - {id: greet, kind: Message, spec: {message: "{{ .vars.name }}"}}
          - {id: dnf, kind: Message, when: runtime.host.os.family == "rhel", spec: {message: "{{.runtime.host.arch}}"}}
          - {id: ask, kind: Input, register: {answer: value}, spec: {message: Name}}
          - id: keep
            kind: WriteFile
            when: runtime.answer != ""
            spec: {path: /srv/a, content: "{{ .runtime.answer }} {{ .vars.apiToken }}"}
        """,
}
CASES = [json.loads(line) for line in (PROJECT / "tests/conformance/expressions.jsonl").read_bytes().splitlines()]


@pytest.fixture
def render(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder.path)

    def run(*arguments, files=FILES):
        folder.write(files)
        return main(["render", *arguments]), *capsys.readouterr()

    return run


@pytest.mark.parametrize("case", [case for case in CASES if "value" in case], ids=lambda case: case["id"])
def test_it_gives_the_value_that_deck_gave(render, case):
    status, out, _ = render("apply", "--format", "json", files={k: v.encode() for k, v in case["files"].items()})
    [step] = [step for step in json.loads(out)["steps"] if step["id"] == "subject"]
    assert status == 0
    if isinstance(case["value"], bool):
        assert step["runs"] is case["value"]
    else:
        assert step["spec"]["content"] == f"<{case['value']}>"


def test_json_has_each_step_with_unknowns_shown_and_secrets_masked(render):
    _, out, _ = render("worker-join", "--os", "RHEL", "--arch", "arm64", "--format", "json")
    rows = [
        ("greet", "Message", "default", True, {"message": "short"}),
        ("dnf", "Message", "default", True, {"message": "arm64"}),
        ("ask", "Input", "default", True, {"message": "Name"}),
        ("keep", "WriteFile", "default", None, {"path": "/srv/a", "content": "<runtime.answer> ***"}),
    ]
    keys = ("id", "kind", "phase", "runs", "spec")
    assert json.loads(out) == {"steps": [dict(zip(keys, row, strict=True)) for row in rows]}


def test_text_says_why_a_step_is_skipped(render):
    _, out, _ = render(SCENARIO)
    assert out.startswith("worker-join on node-1 (debian, amd64)\n")
    assert 'dnf (Message) skipped; false: runtime.host.os.family == "rhel"' in out
    assert out.endswith("4 steps: 2 to run, 1 left to the site, 1 skipped.\n")


@pytest.mark.parametrize(
    ("arguments", "name", "note"),
    [
        (["worker-join"], "short", "showing node-1"),
        (["worker-join", "--host", "node-1.site"], "short", ""),
        (["worker-join", "--host", "node-2.site"], "long", ""),
        (["worker-join", "--host", "node-2"], "anyone", "did you mean node-2.site?"),
        (["worker-join", "--host", "cp-1"], "first", "not meant for"),
        (["worker-join", "--host", "cp-1", "--var", "name=given"], "given", ""),
        (["prepare"], "anyone", ""),
        (["prepare", "-f", "other.yaml"], "other", ""),
    ],
)
def test_the_host_is_matched_as_deck_matches_it(render, arguments, name, note):
    status, out, err = render(*arguments, "--format", "json")
    assert (status, json.loads(out)["steps"][0]["spec"]["message"], note in err) == (0, name, True)


def test_an_unknown_scenario_gets_a_suggestion(render):
    status, _, err = render("worker-jion")
    assert (status, "did you mean worker-join?" in err) == (2, True)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("kind: Mesage, spec: {message: hi}", "Mesage"),
        ('kind: Message, spec: {message: "{{ .vars.nowhere }}"}', "nowhere"),
        ("kind: Message, when: vars.nowhere, spec: {message: hi}", "nowhere"),
        ('kind: Message, spec: {message: "{{ .runtime.host.os }}"}', "must be text"),
    ],
)
def test_a_step_that_fails_is_shown_with_its_cause(render, step, cause):
    files = FILES | {SCENARIO: f"version: v1alpha1\nsteps:\n  - {{id: broken, {step}}}\n"}
    status, out, _ = render("worker-join", files=files)
    assert (status, "broken (" in out, cause in out.partition("error:")[2]) == (1, True, True)
    status, out, err = render("worker-join", "--format", "json", files=files)
    assert (status, json.loads(out)["steps"][0]["id"], cause in err) == (1, "broken", True)


@pytest.mark.parametrize("name", [SCENARIO, "workflows/vars.yaml"])
def test_a_file_that_does_not_load_is_named(render, name):
    status, out, err = render("worker-join", files=FILES | {name: "steps: [unclosed"})
    assert (status, f"{name.removeprefix('workflows/')}:1" in out + err) == (1, True)


def test_a_scenario_is_found_by_its_file_from_any_folder(repo):
    repo.write(workspace("a/") | workspace("b/"))
    for file, cwd in (("b/workflows/scenarios/apply.yaml", "."), ("../scenarios/apply.yaml", "a/workflows/components")):
        done = repo.deck_git("render", file, cwd=cwd)
        assert (done.returncode, "make-data" in done.stdout) == (0, True), done.stderr
