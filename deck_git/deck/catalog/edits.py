"""Kinds that change part of a file."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import FILLED, any_text, choice, fields, flag, mode, of_types, some, text

OPERATION = choice(
    "set a value, delete it, add missing items to a list (appendUnique) or replace a list (replaceList).",
    "set",
    "delete",
    "appendUnique",
    "replaceList",
)
RAW_PATH = text('The way to the value: a.b[0]."dotted.key", or a JSON pointer such as /a/b/0.')
VALUE_SHAPES = [FILLED, *of_types("boolean", "integer", "object"), {"type": "array", "items": FILLED, "minItems": 1}]

_STRUCTURED = fields(
    "A file and its edits. Comments and the order of keys are lost.",
    "path",
    "edits",
    path=text("The file to change."),
    edits=some(
        "The changes, in order.",
        fields(
            "One change.",
            "op",
            "rawPath",
            op=OPERATION,
            rawPath=RAW_PATH,
            value={
                "description": "The new value or items. Deck's lint refuses whole numbers and lists of text.",
                "oneOf": [*VALUE_SHAPES, *of_types("number", "array", "null")],
            },
        ),
    ),
    createIfMissing=flag("Start from an empty document if the file is missing.", default=False),
    mode=mode("The file's permissions afterwards."),
)


def _structured(language: str, example: str) -> Kind:
    return Kind(
        f"Edit{language}",
        f"Set, change or delete a key in a {language} config file, keeping its other values.",
        _STRUCTURED,
        example,
        outputs={"path": "string"},
    )


KINDS = (
    Kind(
        "EditFile",
        "Find and replace literal text, or add a line after it, in a file that exists, like sed.",
        fields(
            "A file and its edits.",
            "path",
            "edits",
            path=text("The file to change. It must exist."),
            edits=some(
                "The changes, in order. One that matches nothing does nothing.",
                fields(
                    "One change.",
                    "match",
                    match=any_text("The exact text to find, wherever it occurs. It is not a regular expression."),
                    replaceWith=any_text("The new text."),
                    op=choice(
                        "Replace each match, or append after it on every run.", "replace", "append", default="replace"
                    ),
                ),
            ),
            backup=flag("Keep the old file as PATH.bak-TIME.", default=True),
            mode=mode("The file's permissions afterwards."),
        ),
        """\
- id: make-selinux-permissive
  kind: EditFile
  spec:
    path: /etc/selinux/config
    edits:
      - match: SELINUX=enforcing
        replaceWith: SELINUX=permissive
""",
        outputs={"path": "string"},
        old_names=("File", "FileEdit"),
        old_actions=("edit",),
        old_fields={"edits[].with": "edits[].replaceWith"},
    ),
    _structured(
        "TOML",
        """\
- id: set-crio-pause-image
  kind: EditTOML
  spec:
    path: /etc/crio/crio.conf
    edits:
      - op: set
        rawPath: crio.image.pause_image
        value: registry.k8s.io/pause:3.10
""",
    ),
    _structured(
        "YAML",
        """\
- id: set-kubelet-cgroup-driver
  kind: EditYAML
  spec:
    path: /var/lib/kubelet/config.yaml
    edits:
      - op: set
        rawPath: cgroupDriver
        value: systemd
""",
    ),
    _structured(
        "JSON",
        """\
- id: keep-containers-on-restart
  kind: EditJSON
  spec:
    path: /etc/docker/daemon.json
    createIfMissing: true
    edits:
      - op: set
        rawPath: live-restore
        value: true
""",
    ),
)
