"""Kinds that poll until something is so."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import Schema, choice, duration, exactly_one_of, fields, flag, some, text

_TIMEOUT = "30s"
_TIMING = {
    "timeout": duration("How long to wait in all, initialDelay included.", default=_TIMEOUT),
    "interval": duration("The pause between tries.", default="500ms"),
    "pollInterval": duration("Another name for interval, which wins if both are set."),
    "initialDelay": duration("The pause before the first try."),
}
_PORT = fields(
    "A TCP port.",
    "port",
    port=text('The port, in quotes: "6443".'),
    address=text("The host's name or IP address, with no port.", default="127.0.0.1"),
    **_TIMING,
)


def _wait(name: str, old_action: str, summary: str, spec: Schema, example: str, *old_names: str) -> Kind:
    return Kind(
        name,
        summary,
        spec,
        example,
        parallel=True,
        timeout=_TIMEOUT,
        old_names=("Wait", f"Wait{old_action[0].upper()}{old_action[1:]}".replace("Tcp", "TCP"), *old_names),
        old_actions=(old_action,),
    )


KINDS = (
    _wait(
        "WaitForFile",
        "fileExists",
        "Wait until a file, socket or folder exists.",
        fields(
            "A path.",
            "path",
            path=text("The exact path, not a pattern."),
            type=choice("What it must be.", "any", "file", "dir", default="any"),
            nonEmpty=flag("Also wait until the file holds something.", default=False),
            **_TIMING,
        ),
        """\
- id: wait-for-admin-config
  kind: WaitForFile
  spec:
    path: /etc/kubernetes/admin.conf
    nonEmpty: true
    timeout: 2m
""",
        "WaitPath",
    ),
    _wait(
        "WaitForMissingFile",
        "fileAbsent",
        "Wait until files are gone: deleted or removed by something else.",
        fields(
            "One of path, paths and glob.",
            path=text("The exact path."),
            paths=some("Several exact paths."),
            glob=text("A pattern with *, ? or [] that must match nothing."),
            type=choice("Deck accepts this and does not use it.", "any", "file", "dir"),
            **_TIMING,
        )
        | exactly_one_of("path", "paths", "glob"),
        """\
- id: wait-for-static-pods-to-go
  kind: WaitForMissingFile
  spec:
    glob: /etc/kubernetes/manifests/*.yaml
    timeout: 1m
""",
        "WaitPath",
    ),
    _wait(
        "WaitForService",
        "serviceActive",
        "Wait until a systemd service is active and running.",
        fields("A unit.", "name", name=text("The unit."), **_TIMING),
        """\
- id: wait-for-containerd
  kind: WaitForService
  spec:
    name: containerd
    timeout: 1m
""",
    ),
    _wait(
        "WaitForCommand",
        "commandSuccess",
        "Retry a command, such as a health check, and wait until it succeeds.",
        fields(
            "A program to poll.",
            "command",
            command=some("The program, then each argument as its own item. No shell reads it."),
            **_TIMING,
        ),
        """\
- id: wait-for-runtime
  kind: WaitForCommand
  spec:
    command: [crictl, info]
    interval: 2s
    timeout: 1m
""",
    ),
    _wait(
        "WaitForTCPPort",
        "tcpPortOpen",
        "Wait until a TCP port is open and a server, such as the API server, is listening and reachable.",
        _PORT,
        """\
- id: wait-for-api-server
  kind: WaitForTCPPort
  spec:
    port: "6443"
    timeout: 5m
""",
    ),
    _wait(
        "WaitForMissingTCPPort",
        "tcpPortClosed",
        "Wait until a TCP port is closed and free, with nothing listening on it.",
        _PORT,
        """\
- id: wait-for-kubelet-to-stop
  kind: WaitForMissingTCPPort
  spec:
    port: "10250"
    timeout: 1m
""",
    ),
)
