import json

import pytest

from tests.workflows import SCENARIO, VARS

SECRET = "hunter<2>'x9"


def site(content, password=SECRET):
    variables = {
        "password": password,
        "login": "{{ .vars.password }}",
        "start": "{{ slice .vars.password 0 6 }}",
        "users": [{"name": "operator", "token": "tok-81726354"}],
    }
    step = {"id": "write", "kind": "WriteFile", "spec": {"path": "/etc/a", "content": content}}
    return {VARS: json.dumps(variables), SCENARIO: json.dumps({"version": "v1alpha1", "steps": [step]})}


@pytest.mark.parametrize(
    ("content", "password", "shown"),
    [
        ("a {{ slice .vars.password 0 6 }} b", SECRET, "a *** b"),
        ('a {{ printf "%x" .vars.password }} b', SECRET, "a *** b"),
        ("{{ html .vars.password }} {{ .vars.password | js }}", SECRET, "*** ***"),
        ("{{ $p := .vars.password }}a {{ slice $p 1 3 }}-{{ slice $p 3 5 }} b", SECRET, "a ***-*** b"),
        ('{{ range .vars.users }}{{ .name }} has {{ printf "%x" .token }}{{ end }}', SECRET, "operator has ***"),
        ('{{ if .vars.password }}guarded {{ printf "by %s" .vars.password }}{{ end }}', SECRET, "guarded by ***"),
        ("{{ .vars.start }}", SECRET, "***"),
        ("{{ .vars.login }}", SECRET, "***"),
        ("{{ .vars.login }}", "x9z", "***"),
        ("echo {{ .vars.password }} | enrol", 4821, "echo *** | enrol"),
        ("enrol admin {{ .vars.password }}", "admin", "enrol admin ***"),
    ],
)
def test_what_a_template_makes_of_a_secret_is_hidden_in_render_and_diff(repo, content, password, shown):
    repo.commit(site("old", password))
    repo.write(site(content, password))
    (step,) = json.loads(repo.deck_git("render", "apply", "--format", "json").stdout)["steps"]
    (change,) = json.loads(repo.deck_git("diff", "--format", "json").stdout)["changes"]
    assert (step["spec"]["content"], change["fields"][0]["after"]) == (shown, shown)


def test_neither_a_finding_nor_a_model_gets_a_reworked_secret(repo, model_server):
    files = site('{{ printf "%x" .vars.password }}')
    step = {"id": "wait", "kind": "WaitForTCPPort", "spec": {"address": "127.0.0.1", "port": "{{ .vars.start }}"}}
    repo.commit(files | {"workflows/scenarios/other.yaml": json.dumps({"version": "v1alpha1", "steps": [step]})})
    found = repo.deck_git("lint").stdout
    repo.deck_git("ask", "--review", env=model_server.env)
    repo.deck_git("ask", "explain the apply scenario", env=model_server.env)
    for text in (found, model_server.received):
        assert "***" in text or "__SECRET" in text
        assert "hunter" not in text
        assert SECRET.encode().hex() not in text
