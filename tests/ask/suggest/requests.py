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

# Written once the ranking had passed the first twenty, and scored before it was changed again.
SECOND = {
    "the firewall should be stopped and never start again": "ManageService",
    "drop a small config with our NTP servers onto each machine": "WriteFile",
    "make /usr/bin/python point at python3": "CreateSymlink",
    "hold on until containerd.sock shows up": "WaitForFile",
    "raise the maximum number of open files for the kernel": "Sysctl",
    "grab the RPMs for nfs-utils and everything they depend on": "DownloadPackage",
    "get the saved images into containerd on the node": "LoadImage",
    "tell yum about our internal repo": "ConfigureRepository",
    "blow away a broken node so that it can join again": "ResetKubeadm",
    "fail early if the machine is not amd64": "CheckHost",
    "run our own migrate.sh": "Command",
    "remind whoever is installing to unplug the USB stick": "Message",
    "define a new systemd service for node-exporter": "WriteSystemdUnit",
    "switch containerd to systemd cgroups": "WriteContainerdConfig",
    "change maxPods in the kubelet's config.yaml": "EditYAML",
    "keep curling /healthz until it returns 200": "WaitForCommand",
    "make sure nothing is using port 2379 any more": "WaitForMissingTCPPort",
    "confirm the etcd image really made it onto the host": "VerifyImage",
    "rebuild the apt cache": "RefreshRepository",
    "don't continue before kubelet is active": "WaitForService",
}

KOREAN = {
    "스왑을 꺼 주세요": "Swap",
    "kubelet 서비스를 다시 시작하고 싶어요": "ManageService",
    "워커 노드를 클러스터에 붙이기": "JoinKubeadm",
    "tar 파일 압축을 풀어줘": "ExtractArchive",
    "6443 포트가 열릴 때까지 기다려": "WaitForTCPPort",
    "오프라인 설치용 컨테이너 이미지를 다운로드": "DownloadImage",
    "데이터 폴더를 만들어 줘": "EnsureDirectory",
    "커널 모듈을 올려야 합니다": "KernelModule",
    "운영자에게 비밀번호를 물어보기": "Input",
    "사내 레지스트리를 미러로 쓰기": "WriteContainerdRegistryHosts",
}
