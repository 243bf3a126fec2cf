"""The kind that checks a running cluster."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import count, duration, fields, listing, some, text

_TIMEOUT = "10m"
_KUBECONFIG = "/etc/kubernetes/admin.conf"

KINDS = (
    Kind(
        "CheckKubernetesCluster",
        "Verify that a Kubernetes cluster is healthy: its nodes are ready, its versions match and system pods run.",
        fields(
            "What must be true of the cluster. Deck polls with `sudo -n kubectl` until all of it is.",
            kubeconfig=text("The file that kubectl connects with.", default=_KUBECONFIG),
            timeout=duration("How long to keep trying.", default=_TIMEOUT),
            interval=duration("The pause between tries."),
            initialDelay=duration("The pause before the first try."),
            nodes=fields(
                "Exact numbers of nodes.",
                total=count("All nodes."),
                ready=count("Nodes that are Ready."),
                controlPlaneReady=count("Control plane nodes that are Ready."),
            ),
            versions=fields(
                "Exact versions, each with its leading v.",
                server=text("The API server's version."),
                kubelet=text("The kubelet's version on nodeName."),
                kubeadm=text("The version of kubeadm on this host."),
                nodeName=text("The node whose kubelet is asked.", default="control-plane"),
                targetVersion=text("Written to the report, and compared with nothing."),
                reportPath=text("A file that gets the versions."),
            ),
            kubeSystem=fields(
                "Pods of the kube-system namespace that must be ready.",
                readyNames=listing("Pods by exact name."),
                readyPrefixes=listing("At least one pod whose name starts so, for each."),
                readyPrefixMinimums=listing(
                    "A least number of pods, for each prefix.",
                    fields(
                        "A prefix and its number.",
                        "prefix",
                        "minReady",
                        prefix=text("The start of the pods' names."),
                        minReady=count("How many must be ready.", 1),
                    ),
                ),
                reportPath=text("A file that gets the list of pods."),
                jsonReportPath=text("A file that gets that list as JSON."),
            ),
            fileAssertions=listing(
                "Text that files on this host must hold.",
                fields(
                    "A file and its text.",
                    "path",
                    "contains",
                    path=text("The file."),
                    contains=some("Pieces of literal text, all of which must occur."),
                ),
            ),
            reports=fields(
                "Files to write.",
                nodesPath=text("A file that gets the list of nodes."),
                clusterNodesPath=text("A second file that gets that list."),
            ),
        ),
        """\
- id: check-cluster
  kind: CheckKubernetesCluster
  spec:
    nodes:
      total: 3
      ready: 3
      controlPlaneReady: 1
""",
        since="v0.2.2",
        timeout=_TIMEOUT,
        old_names=("CheckCluster",),
    ),
)
