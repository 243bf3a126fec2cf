"""Plain requests, each with the kinds that would do it. All are model-labelled."""

# Written before there was a ranking.
FIRST = {
    "turn off swap on every node": "Swap",
    "make sure chronyd is running and comes back after a reboot": "ManageService",
    "unpack the CNI plugins tarball into /opt/cni/bin": "ExtractArchive",
    "put the kubectl binary in /usr/local/bin": "CopyFile",
    "fetch the helm release from GitHub so we can take it on site": "DownloadFile",
    "enable IP forwarding": "Sysctl",
    "we need br_netfilter and overlay loaded": "KernelModule",
    "add two more workers to the cluster": "JoinKubeadm",
    "set up the first master": "InitKubeadm",
    "block until the API server answers on 6443": "WaitForTCPPort",
    "ask the operator for the registry password": "Input",
    "get a go-ahead from a human before wiping the disk": "Confirm",
    "install socat and conntrack": "InstallPackage InstallAptPackage InstallDnfPackage",
    "use our Harbor as a mirror for docker.io": "WriteContainerdRegistryHosts",
    "change one line in sshd_config": "EditFile",
    "set log-driver in /etc/docker/daemon.json": "EditJSON",
    "bring the pause and coredns images along for the air gap": "DownloadImage",
    "move the control plane from 1.30 to 1.31": "UpgradeKubeadm",
    "create /var/lib/etcd with mode 0700": "EnsureDirectory",
    "are all nodes Ready at the end?": "CheckKubernetesCluster",
}
