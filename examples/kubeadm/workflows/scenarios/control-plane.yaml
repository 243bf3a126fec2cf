# Run first, on cp-1.
version: v1alpha1
phases:
  - name: host
    imports:
      - path: host/kernel.yaml
      - path: packages/debian.yaml
        when: runtime.host.os.family == "debian"
      - path: packages/rhel.yaml
        when: runtime.host.os.family == "rhel"

  - name: runtime
    imports:
      - path: runtime/containerd.yaml
      - path: runtime/images.yaml

  - name: node
    imports:
      - path: host/pod-network.yaml
      - path: kubernetes/kubelet.yaml

  - name: cluster
    steps:
      - id: init-cluster
        kind: InitKubeadm
        spec:
          kubernetesVersion: "{{ .vars.kubernetes.version }}"
          advertiseAddress: "{{ .vars.address }}"
          podNetworkCIDR: "{{ .vars.podNetwork }}"
          criSocket: unix:///run/containerd/containerd.sock
          outputJoinFile: "{{ .vars.joinFile }}"

      - id: say-how-to-join
        kind: Message
        spec:
          message: "Each worker will ask for the line in {{ .vars.joinFile }}. It is good for 24 hours."

      - id: check-control-plane
        kind: CheckKubernetesCluster
        spec:
          nodes:
            controlPlaneReady: 1
