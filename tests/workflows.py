"""A small workspace that passes, and ways to break it."""

import json

SCENARIO = "workflows/scenarios/apply.yaml"
COMPONENT = "workflows/components/base.yaml"
VARS = "workflows/vars.yaml"


def step(name, path="/opt/site", kind="EnsureDirectory"):
    return f'  - id: {name}\n    kind: {kind}\n    spec:\n      path: "{path}"\n'


def component(name="make-data", **changes):
    return "steps:\n" + step(name, **{"path": "{{ .vars.dataDir }}", **changes})


def scenario(name, **changes):
    return "version: v1alpha1\nsteps:\n" + step(name, **changes)


def importing(path):
    return f"version: v1alpha1\nphases:\n  - name: base\n    imports:\n      - path: {path}\n"


def workspace(root=""):
    files = {SCENARIO: importing("base.yaml"), COMPONENT: component(), VARS: "dataDir: /var/lib/site\n"}
    return {root + path: text for path, text in files.items()}


BROKEN = component(kind="EnsureDirectoy")


def blocked(done):
    """The paths of the blocking findings that a command printed as JSON."""
    assert done.returncode in (0, 1), done.stderr
    paths = {each["path"] for each in json.loads(done.stdout)["findings"] if each["severity"] == "blocking"}
    assert done.returncode == bool(paths)
    return sorted(paths)
