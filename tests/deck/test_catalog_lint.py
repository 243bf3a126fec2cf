"""A kind's checks as the lint command shows them."""

import json

import pytest

ASK = "{id: ask, kind: Input, register: {token: value}, spec: {message: Token, secret: %s}}"
SAY = "{id: say, kind: Message, spec: {message: '%s'}}"
WAIT = "{id: wait, kind: WaitForFile, timeout: %s, spec: {path: /a, initialDelay: 1m}}"


@pytest.mark.parametrize(
    ("steps", "rules"),
    [
        ([ASK % "true", SAY % "got {{ .runtime.token }}"], ["message-shows-secret"]),
        ([ASK % "true", SAY % "got {{ len .runtime.token }} characters"], []),
        ([ASK % "true", SAY % "{{ if .runtime.token }}got it{{ end }}"], []),
        ([ASK % "false", SAY % "got {{ .runtime.token }}"], []),
        ([WAIT % "2m"], []),
        ([WAIT % "0s"], ["timeout-ignored", "wait-cannot-succeed"]),
    ],
)
def test_lint_judges_a_step_by_more_than_its_spec(folder, steps, rules):
    folder.write({"workflows/scenarios/apply.yaml": f"version: v1alpha1\nsteps: [{', '.join(steps)}]\n"})
    findings = json.loads(folder.deck_git("lint", "--format", "json").stdout)["findings"]
    assert sorted(finding["rule"] for finding in findings) == rules
