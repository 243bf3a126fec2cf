"""Kinds that run kubeadm."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import any_text, fields, flag, having, implies, listing, one_of, text

_EXTRA_ARGS = listing("More arguments for kubeadm, each as its own item.")
_IGNORED_CHECKS = listing("Preflight checks whose failure is only a warning.")
_CRI_SOCKET = any_text("The container runtime's socket.")

KINDS = (
    Kind(
        "InitKubeadm",
        "Create (bootstrap) a new Kubernetes cluster on the first control plane node, with kubeadm init.",
        fields(
            "How to set up the cluster. With configFile, the other settings count only in the default template.",
            "outputJoinFile",
            outputJoinFile=text("The file that gets the command with which other nodes join."),
            configFile=text("The kubeadm config file to use."),
            configTemplate=text("Text to write to configFile first, or `default` to have Deck make it."),
            kubernetesVersion=any_text("The version to install, such as v1.31.2."),
            advertiseAddress=any_text("The API server's IP address, or `auto` to detect it."),
            podNetworkCIDR=any_text("The address range of pods."),
            criSocket=_CRI_SOCKET,
            ignorePreflightErrors=_IGNORED_CHECKS,
            extraArgs=_EXTRA_ARGS,
            skipIfAdminConfExists=flag(
                "Do nothing, and write no join file, if /etc/kubernetes/admin.conf exists.", default=True
            ),
        )
        | implies((having("configTemplate"), having("configFile"))),
        """\
- id: init-control-plane
  kind: InitKubeadm
  spec:
    kubernetesVersion: v1.31.2
    podNetworkCIDR: 10.244.0.0/16
    outputJoinFile: /var/lib/deck/join.txt
""",
        outputs={"joinFile": "string"},
        timeout="10m",
        old_names=("Kubeadm", "KubeadmInit"),
        old_actions=("init",),
        old_fields={"mode": "", "pullImages": ""},
    ),
    Kind(
        "JoinKubeadm",
        "Add a worker or another control plane node to an existing Kubernetes cluster, with kubeadm join.",
        fields(
            "Either joinFile or configFile.",
            joinFile=text("A file on this host that holds the kubeadm join command."),
            configFile=text("A file on this host that holds a JoinConfiguration."),
            asControlPlane=flag("Join as a control plane node.", default=False),
            extraArgs=_EXTRA_ARGS,
        )
        | one_of("joinFile", "configFile"),
        """\
- id: join-cluster
  kind: JoinKubeadm
  spec:
    joinFile: /var/lib/deck/join.txt
""",
        timeout="5m",
        old_names=("Kubeadm", "KubeadmJoin"),
        old_actions=("join",),
        old_fields={"mode": ""},
    ),
    Kind(
        "ResetKubeadm",
        "Tear down (wipe, uninstall) Kubernetes on a node with kubeadm reset, and clean up what it leaves.",
        fields(
            "How to reset, and what to clean up afterwards.",
            force=flag("Do not let kubeadm ask for confirmation.", default=False),
            ignoreErrors=flag("Go on with the clean-up if kubeadm fails.", default=False),
            stopKubelet=flag("Stop the kubelet first.", default=True),
            criSocket=_CRI_SOCKET,
            extraArgs=_EXTRA_ARGS,
            removePaths=listing("Folders to delete with all that they hold. Exact paths, not patterns."),
            removeFiles=listing("Files to delete. Exact paths, not patterns."),
            cleanupContainers=listing("Names of containers to remove."),
            restartRuntimeService=any_text("The container runtime's unit, to restart afterwards."),
            waitForRuntimeService=flag("Wait until restartRuntimeService is active again.", default=False),
            waitForRuntimeReady=flag("Wait until the runtime answers crictl.", default=False),
            waitForMissingManifestsGlob=any_text("Wait until this pattern matches no file."),
            stopKubeletAfterReset=flag("Stop the kubelet again at the end.", default=False),
            verifyContainersAbsent=listing("Fail if a container with one of these names is left."),
            reportFile=any_text("A file that gets a report of the reset."),
            reportResetReason=any_text("The reason to give in that report."),
        ),
        """\
- id: reset-node
  kind: ResetKubeadm
  spec:
    force: true
    removePaths: [/etc/cni/net.d]
    restartRuntimeService: containerd
""",
        timeout="10m",
        old_names=("Kubeadm", "KubeadmReset"),
        old_actions=("reset",),
        old_fields={"mode": ""},
    ),
    Kind(
        "UpgradeKubeadm",
        "Upgrade a Kubernetes control plane to a newer version, with kubeadm upgrade apply.",
        fields(
            "The version to move to.",
            "kubernetesVersion",
            kubernetesVersion=text("The new version, such as v1.32.0."),
            ignorePreflightErrors=_IGNORED_CHECKS,
            extraArgs=_EXTRA_ARGS,
            restartKubelet=flag("Restart the kubelet afterwards.", default=True),
            kubeletService=text("The kubelet's unit.", default="kubelet"),
        ),
        """\
- id: upgrade-control-plane
  kind: UpgradeKubeadm
  spec:
    kubernetesVersion: v1.32.0
""",
        timeout="20m",
    ),
)
