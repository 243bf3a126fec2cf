steps:
  - id: install-cni-plugins
    kind: ExtractArchive
    spec:
      source:
        path: "{{ .context.paths.bundleRoot }}/outputs/files/cni-plugins.tgz"
      path: /opt/cni/bin

  - id: write-bridge-config
    kind: WriteFile
    spec:
      path: /etc/cni/net.d/10-bridge.conflist
      template: |
        {
          "cniVersion": "1.0.0",
          "name": "pods",
          "plugins": [
            {
              "type": "bridge",
              "bridge": "cni0",
              "isDefaultGateway": true,
              "hairpinMode": true,
              "ipMasq": true,
              "ipam": {
                "type": "host-local",
                "subnet": "{{ range .vars.podRoutes }}{{ if eq .via $.vars.address }}{{ .pods }}{{ end }}{{ end }}"
              }
            },
            {"type": "portmap", "capabilities": {"portMappings": true}}
          ]
        }

  - id: write-pod-routes-unit
    kind: WriteSystemdUnit
    spec:
      path: /etc/systemd/system/pod-routes.service
      daemonReload: true
      template: |
        [Unit]
        Description=Routes to the pods of the other nodes
        Wants=network-online.target
        After=network-online.target

        [Service]
        Type=oneshot
        RemainAfterExit=yes
        {{- range .vars.podRoutes }}
        {{- if ne .via $.vars.address }}
        ExecStart=/usr/sbin/ip route replace {{ .pods }} via {{ .via }}
        {{- end }}
        {{- end }}

        [Install]
        WantedBy=multi-user.target

  - id: start-pod-routes
    kind: ManageService
    spec:
      name: pod-routes
      enabled: true
      state: restarted
