"""The kind that runs any program."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import STRING, duration, fields, flag, mapping, some

KINDS = (
    Kind(
        "Command",
        "Run a program or shell script on the host, for work that no other kind covers.",
        fields(
            "A program to run. Any exit status but 0 fails the step.",
            "command",
            command=some("The program, then each argument as its own item. No shell reads it."),
            env=mapping("Environment variables to add.", STRING),
            sudo=flag("Run it through sudo.", default=False),
            timeout=duration("How long it may run.", default="30s"),
        ),
        """\
- id: trust-site-certificates
  kind: Command
  spec:
    command: [update-ca-certificates, --fresh]
    timeout: 2m
""",
        parallel=True,
        timeout="30s",
        old_names=("RunCommand",),
    ),
)
