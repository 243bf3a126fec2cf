"""The rules that a kind's `check` names where the step may pass, but not do what was meant."""

from deck_git.lint.finding import Severity
from deck_git.lint.rules import declare

declare(
    "likely-to-fail",
    Severity.ADVISORY,
    """The step, or a tool that reads its result, fails on any ordinary host. Only an unusual set-up would let it pass.

     - id: verify-nginx
       kind: VerifyImage
       spec:
    -    images: ["nginx:1.27"]
    +    images: ["docker.io/library/nginx:1.27"]
    """,
)
declare(
    "taken-literally",
    Severity.ADVISORY,
    """A regular expression, a wildcard, ~ or shell syntax is used where Deck takes text exactly as it is. So it does
    not match or expand as it was meant to.

     - id: relax-selinux
       kind: EditFile
       spec:
         path: /etc/selinux/config
    -    edits: [{match: "^SELINUX=.*", replaceWith: SELINUX=permissive}]
    +    edits: [{match: SELINUX=enforcing, replaceWith: SELINUX=permissive}]
    """,
)
declare(
    "value-misread",
    Severity.ADVISORY,
    """Deck silently turns a value into something else. A sysctl of 1048576 is written as 1.048576e+06.

     - id: raise-file-limit
       kind: Sysctl
       spec:
         writeFile: /etc/sysctl.d/90-files.conf
    -    values: {fs.file-max: 2097152}
    +    values: {fs.file-max: "2097152"}
    """,
)
declare(
    "mode-bits-lost",
    Severity.ADVISORY,
    """Deck silently drops the setuid, setgid and sticky bits of a mode.

     - id: make-shared-folder
       kind: EnsureDirectory
       spec:
         path: /srv/shared
    -    mode: "1777"
    +    mode: "0775"
    """,
)
declare(
    "field-ignored",
    Severity.ADVISORY,
    """Deck accepts a field and then does not use it, because of what else the step says. The host then lacks something
    that the file seems to ask for.

     - id: check-tools
       kind: CheckHost
       spec:
    -    checks: [os]
    +    checks: [os, binaries]
         binaries: [tar]
    """,
)
declare(
    "default-used",
    Severity.ADVISORY,
    """Deck silently replaces a value that it cannot use with a default. A timeout of 0s is 30 seconds, not for ever.

     - id: rebuild-initramfs
       kind: Command
       spec:
         command: [dracut, --force]
    -    timeout: 0s
    +    timeout: 10m
    """,
)
declare(
    "does-nothing",
    Severity.ADVISORY,
    """A step or an edit succeeds without changing or checking anything. The run looks as if that work were done.

     - id: start-time-sync
       kind: ManageService
       spec:
         name: chronyd
    +    state: started
    """,
)
declare(
    "item-overwrites-item",
    Severity.ADVISORY,
    """Two items of one DownloadFile are saved under one name, so the bundle holds only the last.

    @@ prepare.yaml
     - id: copy-tools
       kind: DownloadFile
       spec:
         items:
           - source: {path: seed/amd64/tool}
           - source: {path: seed/arm64/tool}
    +        outputPath: files/arm64/tool
    """,
)
