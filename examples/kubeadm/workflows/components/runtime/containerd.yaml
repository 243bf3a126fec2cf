# Programs go to /usr/bin, since sudo on RHEL leaves /usr/local/bin out of PATH.
steps:
  - id: install-containerd
    kind: ExtractArchive
    spec:
      source:
        path: "{{ .context.paths.bundleRoot }}/outputs/files/containerd.tar.gz"
      path: /usr

  - id: install-runc
    kind: CopyFile
    spec:
      source:
        path: "{{ .context.paths.bundleRoot }}/outputs/files/runc"
      path: /usr/bin/runc
      mode: "0755"

  - id: configure-containerd
    kind: WriteContainerdConfig
    spec:
      versionPolicy: require-v3
      rawSettings:
        - op: set
          key: runtime.runtimes.runc.options.SystemdCgroup
          value: true
        - op: set
          rawPath: plugins."io.containerd.cri.v1.images".pinned_images.sandbox
          value: "{{ .vars.pauseImage }}"

  - id: write-containerd-unit
    kind: WriteSystemdUnit
    spec:
      path: /etc/systemd/system/containerd.service
      daemonReload: true
      content: |
        [Unit]
        Description=containerd
        After=network.target

        [Service]
        Type=notify
        ExecStart=/usr/bin/containerd
        Restart=always
        Delegate=yes
        KillMode=process
        TasksMax=infinity
        OOMScoreAdjust=-999

        [Install]
        WantedBy=multi-user.target

  - id: start-containerd
    kind: ManageService
    spec:
      name: containerd
      enabled: true
      state: restarted

  - id: wait-for-containerd
    kind: WaitForFile
    spec:
      path: /run/containerd/containerd.sock
