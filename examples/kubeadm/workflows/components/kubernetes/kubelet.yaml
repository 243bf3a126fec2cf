steps:
  - id: install-kubeadm
    kind: CopyFile
    parallelGroup: programs
    spec:
      source:
        path: "{{ .context.paths.bundleRoot }}/outputs/files/kubeadm"
      path: /usr/bin/kubeadm
      mode: "0755"

  - id: install-kubectl
    kind: CopyFile
    parallelGroup: programs
    spec:
      source:
        path: "{{ .context.paths.bundleRoot }}/outputs/files/kubectl"
      path: /usr/bin/kubectl
      mode: "0755"

  - id: install-kubelet
    kind: CopyFile
    parallelGroup: programs
    spec:
      source:
        path: "{{ .context.paths.bundleRoot }}/outputs/files/kubelet"
      path: /usr/bin/kubelet
      mode: "0755"

  - id: write-kubelet-unit
    kind: WriteSystemdUnit
    spec:
      path: /etc/systemd/system/kubelet.service
      daemonReload: true
      template: |
        [Unit]
        Description=kubelet, configured by kubeadm
        Wants=network-online.target
        After=network-online.target containerd.service
        StartLimitIntervalSec=0

        [Service]
        EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
        ExecStart=/usr/bin/kubelet --node-ip={{ .vars.address }} \
          --config=/var/lib/kubelet/config.yaml \
          --kubeconfig=/etc/kubernetes/kubelet.conf \
          --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
          $KUBELET_KUBEADM_ARGS
        Restart=always
        RestartSec=10

        [Install]
        WantedBy=multi-user.target

  # kubeadm starts it, once it has written its configuration.
  - id: enable-kubelet
    kind: ManageService
    spec:
      name: kubelet
      enabled: true
