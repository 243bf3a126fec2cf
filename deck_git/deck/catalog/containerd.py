"""Kinds that configure containerd."""

from deck_git.deck.catalog.edits import OPERATION, RAW_PATH, VALUE_SHAPES
from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import FILLED, choice, fields, flag, having, holding, implies, one_of, some, text

_CONFIG = "/etc/containerd/config.toml"

_SETTING = (
    fields(
        "One change, to either a key or a rawPath.",
        "op",
        op=OPERATION,
        key=text(
            "A setting that Deck can place in any config version, such as registry.configPath or "
            "runtime.runtimes.runc.options.SystemdCgroup."
        ),
        rawPath=RAW_PATH,
        value={"description": "The new value, or the list's items.", "oneOf": VALUE_SHAPES},
    )
    | one_of("key", "rawPath")
    | implies(*((holding("op", op), having("value")) for op in ("set", "appendUnique", "replaceList")))
)

KINDS = (
    Kind(
        "WriteContainerdConfig",
        "Change settings of the containerd container runtime in config.toml, such as the systemd cgroup driver.",
        fields(
            "The settings to change.",
            path=text("The config file.", default=_CONFIG),
            createDefault=flag("If the file is missing, start from `containerd config default`.", default=True),
            versionPolicy=choice(
                "Keep the file's config version, or fail unless it has the one named.",
                "preserve",
                "require-v1",
                "require-v2",
                "require-v3",
                default="preserve",
            ),
            rawSettings=some("The changes, in order.", _SETTING),
        ),
        """\
- id: use-systemd-cgroups
  kind: WriteContainerdConfig
  spec:
    rawSettings:
      - op: set
        key: runtime.runtimes.runc.options.SystemdCgroup
        value: true
""",
        outputs={"path": "string"},
        timeout="30s",
        old_names=("ContainerdConfig", "Containerd"),
        old_fields={"configPath": "rawSettings", "systemdCgroup": "rawSettings"},
    ),
    Kind(
        "WriteContainerdRegistryHosts",
        "Make containerd pull images from a local mirror or private registry, by writing hosts.toml files.",
        fields(
            "A folder and the registries to redirect.",
            "path",
            "registryHosts",
            path=text("The folder that gets REGISTRY/hosts.toml, as named by containerd's registry.configPath."),
            registryHosts=some(
                "One entry for each registry.",
                fields(
                    "A registry and its mirror.",
                    "registry",
                    "server",
                    "host",
                    "capabilities",
                    "skipVerify",
                    registry=text("The registry's name in image references."),
                    server=text("The registry's own URL."),
                    host=text("The mirror's URL."),
                    capabilities=some("What the mirror may be used for: pull, resolve, push.", FILLED),
                    skipVerify=flag("Accept any TLS certificate from the mirror."),
                ),
            ),
        ),
        """\
- id: mirror-kubernetes-registry
  kind: WriteContainerdRegistryHosts
  spec:
    path: /etc/containerd/certs.d
    registryHosts:
      - registry: registry.k8s.io
        server: https://registry.k8s.io
        host: http://10.0.0.5:8080
        capabilities: [pull, resolve]
        skipVerify: false
""",
        outputs={"path": "string"},
        old_names=("ContainerdConfig", "Containerd"),
    ),
)
