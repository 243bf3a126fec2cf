# Run on each worker, once the control plane is up.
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
      - id: ask-join-command
        kind: Input
        register:
          joinCommand: value
        spec:
          message: "Paste the line in {{ .vars.joinFile }} on the control plane"
          secret: true

      - id: write-join-file
        kind: WriteFile
        spec:
          path: "{{ .vars.joinFile }}"
          content: "{{ .runtime.joinCommand }}"
          mode: "0600"

      - id: join-cluster
        kind: JoinKubeadm
        spec:
          joinFile: "{{ .vars.joinFile }}"

      - id: wait-for-kubelet
        kind: WaitForTCPPort
        spec:
          port: "10250"
          timeout: 2m
