import pytest

from tests.lint.critic.reviews import ADVISES, QUIET, command, found, script, settings, step, weight, write
from tests.lint.sites import verdict

VARS = "@@ vars.yaml\n"
ASK = "- {id: ask, kind: Input, register: {answer: value}, spec: {message: Which, secret: true}}\n"


@pytest.mark.parametrize(
    ("site", "secret"),
    [
        (VARS + "registry: {user: ci, password: hunter2x}\n", "hunter2x"),
        (VARS + "password: admin\n", "admin"),
        (VARS + "hosts:\n  a: {apiKey: hunter2x}\n  b: {apiKey: hunter2y}\n", "hunter2"),
        (VARS + "bootstrap: abcde1.0123456789abcdef\n", "0123456789abcdef"),
        (VARS + "mirror: https://ci:hunter2x@mirror.lan/\n", "hunter2x"),
        ("version: v1alpha1\nvars: {token: hunter2x}\nsteps:\n" + command("true"), "hunter2x"),
        (write("/etc/a", "user=ci\nDB_PASSWORD=hunter2x"), "hunter2x"),
        (command("tool", "--password", "hunter2x"), "hunter2x"),
        (command("curl", "-u", "ci:hunter2x", "https://github.com/x"), "hunter2x"),
        (command("docker", "login", "-u", "ci", "-p", "hunter2x"), "hunter2x"),
        (command("tool", env={"API_TOKEN": "hunter2x"}), "hunter2x"),
    ],
)
def test_a_literal_secret_is_one_finding_and_is_never_shown(site, secret):
    assert weight("literal-secret", site) == ADVISES
    assert secret not in repr(verdict(site).findings)


@pytest.mark.parametrize(
    "site",
    [
        VARS + 'password: ""\ntokenFile: /root/token\ntokenTTL: 24h\nuseToken: true\nimagePullSecret: regcred\n',
        VARS + f"sha256: {'ab12' * 16}\nimage: registry.lan/a@sha256:{'ab12' * 16}\n",
        ASK + write("/etc/a", "password: {{ .runtime.answer }}\ntoken={{ .runtime.answer }}"),
        ASK + command("tool", "--password", "{{ .runtime.answer }}"),
        script('tool --password "$pw" --token-file /root/t; mkdir -p /srv/a; printf "token=%s" "$t"'),
        write("/etc/ssh/sshd_config", "PasswordAuthentication no"),
    ],
)
def test_what_only_names_a_secret_is_none(site):
    assert found("literal-secret", site) == []


def copy(source, **options):
    return step("CopyFile", source={"path": source}, path="/srv/copy", **options)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (write("/etc/a", "{{ .runtime.answer }}", mode="0644"), ADVISES),
        (write("/etc/a", "x={{ .vars.dbPassword }}"), ADVISES),
        (copy("/etc/kubernetes/admin.conf"), ADVISES),
        (copy("/etc/kubernetes/admin.conf", mode="0600"), QUIET),
        (copy("/mnt/Release.key"), QUIET),
        (write("/etc/a", "{{ .runtime.answer }}", mode="0640"), QUIET),
        (write("/etc/a", "{{ .runtime.answer }}", mode="0600"), QUIET),
        (write("/root/a", "{{ .runtime.answer }}"), QUIET),
        (step("EnsureDirectory", path="/etc/a", mode="0700") + write("/etc/a/b", "{{ .runtime.answer }}"), QUIET),
        (write("/etc/a", "{{ .runtime.answer }}") + command("chmod", "600", "/etc/a"), QUIET),
        (write("/etc/a", "{{ if .vars.useToken }}x{{ end }}"), QUIET),
    ],
)
def test_a_secret_is_not_left_for_every_user_to_read(steps, expected):
    site = ASK, steps, VARS, "useToken: true\n", settings(inputs=["dbPassword"])
    assert weight("secret-world-readable", *site) == expected
