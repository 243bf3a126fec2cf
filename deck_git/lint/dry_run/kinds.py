"""The rules that the catalog's run-time checks name, and those of a kind that need more than its spec."""

from collections.abc import Iterator

from deck_git.deck.catalog.durations import parse_duration
from deck_git.deck.run import Run, RunStep
from deck_git.deck.values import Unknown, Value
from deck_git.lint.finding import Severity
from deck_git.lint.rules import Problem, declare, run_rule, step_rule

declare(
    "required-blank",
    Severity.BLOCKING,
    """A value that the step needs is empty once it is rendered. Deck's lint sees only the template, and the step
    fails.

     - id: make-data-folder
       kind: EnsureDirectory
       spec:
         path: "{{ .vars.dataDir }}"
    @@ vars.yaml
    -dataDir: ""
    +dataDir: /srv/data
    """,
)

declare(
    "fields-conflict",
    Severity.BLOCKING,
    """Two values of a step cannot go together, such as two logins for one registry, or apt options with dnf.

    @@ prepare.yaml
     - id: download-app
       kind: DownloadImage
       spec:
         images: [harbor.example.com/app:1.0]
         auth:
           - {registry: harbor.example.com, basic: {username: ci, password: "{{ .vars.login }}"}}
    -      - {registry: Harbor.example.com, basic: {username: ops, password: "{{ .vars.login }}"}}
    @@ vars.yaml
     login: changeme
    """,
)

declare(
    "choice-invalid",
    Severity.BLOCKING,
    """A field renders to a value that is not among its choices. Deck's lint never sees a host's own values.

     version: v1alpha1
     phases:
       - name: main
         imports: [{path: node.yaml}]
    @@ components/node.yaml
     steps:
       - id: set-chrony-state
         kind: ManageService
         spec:
           name: chronyd
           state: "{{ .vars.state }}"
    @@ vars.yaml
     all: {state: started}
     hosts:
    -  node-1: {state: running}
    +  node-1: {state: stopped}
    """,
)

declare(
    "mode-invalid",
    Severity.BLOCKING,
    """A file mode is not an octal number, so the step fails.

    @@ prepare.yaml
     - id: copy-tool
       kind: DownloadFile
       spec:
         items:
           - source: {path: seed/tool}
    -        mode: rwx
    +        mode: "0755"
    """,
)

declare(
    "path-is-folder",
    Severity.BLOCKING,
    """A step that needs a file is given a folder. Unlike cp, Deck does not add the source's name.

     - id: install-tool
       kind: CopyFile
       spec:
         source: {path: /mnt/media/tool}
         mode: "0755"
    -    path: /usr/local/bin
    +    path: /usr/local/bin/tool
    """,
)

declare(
    "command-not-a-program",
    Severity.BLOCKING,
    """The first item of a command is not a program's name. No shell reads a command, so nothing splits it at spaces.

     - id: trust-certificates
       kind: Command
       spec:
    -    command: [update-ca-certificates --fresh]
    +    command: [update-ca-certificates, --fresh]
    """,
)

declare(
    "output-not-produced",
    Severity.BLOCKING,
    """A step registers an output that it does not give with this spec. It does its work, and then fails.

     - id: start-time-sync
       kind: ManageService
    -  register: {units: name}
    +  register: {units: names}
       spec:
         names: [chronyd]
         state: started
    """,
)

declare(
    "output-outside-root",
    Severity.BLOCKING,
    """A download would land outside files/, images/ or packages/. Deck's lint misses items and templates, but prepare
    fails.

    @@ prepare.yaml
     - id: copy-tool
       kind: DownloadFile
       spec:
         items:
           - source: {path: seed/tool}
    -        outputPath: bin/tool
    +        outputPath: files/bin/tool
    """,
)

declare(
    "source-unusable",
    Severity.BLOCKING,
    """A file cannot come from the source that is given. offlineOnly forbids it, or its URL, checksum or places are
    malformed.

     - id: fetch-motd
       kind: CopyFile
       spec:
         source: {url: "http://10.0.0.5:8080/files/motd"}
    -    fetch: {offlineOnly: true}
         path: /etc/motd
    """,
)

declare(
    "image-invalid",
    Severity.BLOCKING,
    """An image reference cannot be parsed, so prepare fails.

    @@ prepare.yaml
     - id: download-pause
       kind: DownloadImage
       spec:
    -    images: ["https://registry.k8s.io/pause:3.10"]
    +    images: ["registry.k8s.io/pause:3.10"]
    """,
)

declare(
    "platform-invalid",
    Severity.BLOCKING,
    """A platform is not OS/ARCH or OS/ARCH/VARIANT, or is listed twice.

    @@ prepare.yaml
     - id: download-pause
       kind: DownloadImage
       spec:
         images: ["registry.k8s.io/pause:3.10"]
    -    platforms: [arm64]
    +    platforms: [linux/arm64]
    """,
)

declare(
    "wait-cannot-succeed",
    Severity.BLOCKING,
    """A wait or cluster check fails whatever the host does. Its timing is impossible, or it waits for a port, version
    or count that cannot exist.

     - id: wait-for-api
       kind: WaitForTCPPort
       spec:
         port: "6443"
         initialDelay: 1m
    +    timeout: 5m
    """,
)

declare(
    "glob-malformed",
    Severity.BLOCKING,
    """A file pattern is not valid for Go, which fails on it where a shell would not.

     - id: wait-for-locks
       kind: WaitForMissingFile
       spec:
    -    glob: /run/lock/[ab*.lock
    +    glob: /run/lock/[ab]*.lock
    """,
)

declare(
    "edit-invalid",
    Severity.BLOCKING,
    """Deck refuses a structured edit, whatever the file holds. Its rawPath is malformed, or its value does not suit
    its op.

     - id: set-log-driver
       kind: EditJSON
       spec:
         path: /etc/docker/daemon.json
         createIfMissing: true
    -    edits: [{op: set, rawPath: log-opts..max-size, value: 10m}]
    +    edits: [{op: set, rawPath: log-opts.max-size, value: 10m}]
    """,
)

declare(
    "containerd-key",
    Severity.BLOCKING,
    """A containerd setting has a key that Deck does not know, or a value or op of the wrong type for it.

     - id: use-systemd-cgroups
       kind: WriteContainerdConfig
       spec:
         rawSettings:
    -      - {op: set, key: SystemdCgroup, value: true}
    +      - {op: set, key: runtime.runtimes.runc.options.SystemdCgroup, value: true}
    """,
)

declare(
    "repository-unusable",
    Severity.BLOCKING,
    """A step is left with no repository to use. Deck drops deb entries with no baseurl and rpm entries with no id, and
    apt filters by file where dnf filters by id.

     - id: use-site-repository
       kind: ConfigureRepository
       spec:
         repositories:
           - id: site
    +        baseurl: file:///srv/repository
    """,
)

declare(
    "wrong-package-manager",
    Severity.BLOCKING,
    """A step uses apt on a RHEL host, or dnf on a Debian host.

     - id: install-socat
       kind: InstallAptPackage
    -  when: runtime.host.os.family == "rhel"
    +  when: runtime.host.os.family == "debian"
       spec:
         packages: [socat]
    """,
)

declare(
    "value-refused",
    Severity.BLOCKING,
    """Deck passes a value to kubeadm, sysctl or the package manager, which refuses it.

     - id: install-tools
       kind: InstallPackage
       spec:
    -    packages: [socat ethtool]
    +    packages: [socat, ethtool]
    """,
)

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
    """A regular expression, a wildcard, ~ or shell syntax is used where Deck takes text exactly as it is.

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
    """Deck accepts a field and then does not use it, because of what else the step says.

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
    """A step or an edit succeeds without changing or checking anything.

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


@step_rule("timeout-ignored", Severity.ADVISORY)
def timeout_ignored(step: RunStep) -> Iterator[Problem]:
    """A step's `timeout` limits nothing in prepare, on a kind that runs no command, or when it is zero.

     - id: fetch-motd
       kind: CopyFile
    -  timeout: 10m
       spec: {source: {path: /mnt/media/motd}, path: /etc/motd}
    """
    written = step.visit.use.step
    if not isinstance(timeout := written.raw.get("timeout"), str):
        return
    place = written.place.at("timeout")
    if step.kind.timeout is None:
        yield Problem(place, f"Deck ignores timeout on {step.kind.name} steps", "remove it")
    elif parse_duration(timeout) == 0:
        yield Problem(place, f"a timeout of {timeout} means the default, {step.kind.timeout}", "give the longest wait")


@run_rule("message-shows-secret", Severity.BLOCKING)
def message_shows_secret(run: Run) -> Iterator[Problem]:
    """A Message fails if its text holds the answer to a secret Input.

     - {id: ask-token, kind: Input, register: {token: value}, spec: {message: Token, secret: true}}
    -- {id: say, kind: Message, spec: {message: "Joining with {{ .runtime.token }}"}}
    +- {id: say, kind: Message, spec: {message: Joining}}
    """
    for asking in run.steps_of_kind("Input"):
        for name in asking.visit.use.step.register if asking.spec["secret"].flag() else ():
            for step in run.steps_of_kind("Message"):
                if step.index > asking.index and step.spec["message"].through(_prints, name):
                    message = f"the message shows runtime.{name}, which is secret, so Deck fails the step"
                    yield Problem(step.place(("message",)), message, "leave the value out")


def _prints(text: Value, name: str) -> bool:
    return isinstance(text, Unknown) and f"<runtime.{name}>" in text.shown
