"""The rules that a kind's `check` names where the step is certain to fail."""

from deck_git.lint.finding import Severity
from deck_git.lint.rules import declare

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
    """Two values of a step cannot go together, such as two logins for one registry, or apt options with dnf. Deck fails
    the step.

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
    """A platform is not OS/ARCH or OS/ARCH/VARIANT, or is listed twice. Deck fails the step.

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
    """A containerd setting has a key that Deck does not know, or a value or op of the wrong type for it. Deck fails the
    step.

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
    """A step uses apt on a RHEL host, or dnf on a Debian host. The host has no such program, so the step fails.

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
