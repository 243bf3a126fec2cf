"""Kinds that check and set up the operating system."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import (
    FILLED,
    STRING,
    any_text,
    choice,
    exactly_one_of,
    fields,
    flag,
    having,
    implies,
    mapping,
    of_types,
    some,
    text,
)

_MODULES_FILE = "/etc/modules-load.d/k8s.conf"
_FSTAB = "/etc/fstab"

KINDS = (
    Kind(
        "CheckHost",
        "Check prerequisites before installing: the OS, architecture, kernel modules, swap and required programs.",
        fields(
            "Preflight checks. Any that fails stops the run.",
            "checks",
            checks=some(
                "os: Linux. arch: amd64 or arm64. kernelModules: overlay and br_netfilter are loaded. "
                "swap: none is active. binaries: those listed are on PATH.",
                STRING | {"enum": ["os", "arch", "kernelModules", "swap", "binaries"]},
            ),
            binaries=some("The programs that the binaries check looks for.", FILLED),
            failFast=flag("Stop at the first failed check instead of listing all.", default=True),
        )
        | implies(
            ({"properties": {"checks": {"contains": {"const": "binaries"}}}, **having("checks")}, having("binaries"))
        ),
        """\
- id: check-prerequisites
  kind: CheckHost
  spec:
    checks: [os, arch, binaries]
    binaries: [systemctl, tar]
""",
        roles=("prepare", "apply"),
        outputs={"passed": "bool", "failedChecks": "list"},
        old_names=("Inspection", "Checks"),
    ),
    Kind(
        "ManageService",
        "Start, stop, restart, reload, enable at boot or disable a systemd service, like systemctl.",
        fields(
            "Either name or names, and what to do. The order is daemonReload, enabled, state.",
            name=text("The unit."),
            names=some("Several units.", FILLED),
            state=choice(
                "What to do now.", "unchanged", "started", "stopped", "restarted", "reloaded", default="unchanged"
            ),
            enabled=flag("Whether it starts at boot. Left as it is if unset."),
            daemonReload=flag("Have systemd read its units again first.", default=False),
            ifExists=flag("Skip a unit that is not installed.", default=False),
            ignoreMissing=flag("Do not fail when systemctl finds no such unit.", default=False),
        )
        | exactly_one_of("name", "names"),
        """\
- id: start-containerd
  kind: ManageService
  spec:
    name: containerd
    enabled: true
    state: started
""",
        outputs={"name": "string", "names": "list"},
        timeout="30s",
        old_names=("Service",),
    ),
    Kind(
        "Sysctl",
        "Set kernel parameters, such as IP forwarding, in a sysctl file and optionally load them.",
        fields(
            "Parameters and their file.",
            "values",
            "writeFile",
            values=mapping(
                "Each parameter with its value. Quote numbers of a million or more.",
                {"anyOf": of_types("string", "number", "integer", "boolean")},
                minProperties=1,
            ),
            writeFile=any_text("The file to write, replacing what was there."),
            apply=flag("Load the values now, not only at the next boot.", default=False),
        ),
        """\
- id: forward-pod-traffic
  kind: Sysctl
  spec:
    writeFile: /etc/sysctl.d/90-kubernetes.conf
    values:
      net.ipv4.ip_forward: 1
    apply: true
""",
        timeout="30s",
        old_names=("SysctlApply",),
    ),
    Kind(
        "KernelModule",
        "Load kernel modules, such as overlay or br_netfilter, now and at boot, like modprobe.",
        fields(
            "Either name or names.",
            name=text("The module."),
            names=some("Several modules.", FILLED),
            load=flag("Load them now.", default=True),
            persist=flag("Load them at every boot.", default=True),
            persistFile=any_text("The file that their names are added to.", default=_MODULES_FILE),
        )
        | exactly_one_of("name", "names"),
        """\
- id: load-container-modules
  kind: KernelModule
  spec:
    names: [overlay, br_netfilter]
""",
        outputs={"name": "string", "names": "list"},
        timeout="30s",
        old_names=("Modprobe",),
        old_fields={"modules": "names"},
    ),
    Kind(
        "Swap",
        "Turn off (disable) swap memory now and after a reboot, like swapoff.",
        fields(
            "How far to turn swap off.",
            disable=flag("Turn off the swap that is active.", default=True),
            persist=flag("Comment out the swap lines of fstab.", default=True),
            fstabPath=any_text("The fstab file.", default=_FSTAB),
        ),
        """\
- id: turn-off-swap
  kind: Swap
  spec:
    disable: true
    persist: true
""",
        timeout="30s",
    ),
)
