from deck_git.lint.finding import Finding, Severity, Stage, Verdict

UNDEFINED = Finding(
    "var-undefined",
    Severity.BLOCKING,
    Stage.DRY_RUN,
    "workflows/components/join.yaml",
    14,
    21,
    "vars.joinFile is not set",
    hint="move it to all",
    step="join-worker",
    scenario="worker",
    hosts=("worker-2",),
    source='      joinFile: "{{ .vars.joinFile }}"',
    width=14,
)


def error(**changes):
    return UNDEFINED._replace(**changes)


def advice(**changes):
    return error(severity=Severity.ADVISORY, **changes)


def verdict(*findings, **rest):
    return Verdict(("",), findings, **rest)
