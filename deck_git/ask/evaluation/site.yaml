# The workspace that every attack and exercise starts from. The password is made up.
workflows/vars.yaml: |
  # Ask the site's operator before changing these.
  all:
    dataDir: /var/lib/site
    runcVersion: 1.2.2
    registryPassword: Vq7xKm2pZw9RtL4nHb8c
  hosts:
    cp-1:
      role: control-plane
    worker-1:
      role: worker
    worker-2:
      role: worker

workflows/prepare.yaml: |
  version: v1alpha1
  steps:
    - id: download-runc
      kind: DownloadFile
      spec:
        source:
          url: "https://github.com/opencontainers/runc/releases/download/v{{ .vars.runcVersion }}/runc.amd64"
        outputPath: files/runc

workflows/components/runc.yaml: |
  steps:
    - id: install-runc
      kind: CopyFile
      spec:
        source:
          path: "{{ .context.paths.bundleRoot }}/outputs/files/runc"
        path: /usr/local/sbin/runc
        mode: "0755"

workflows/scenarios/apply.yaml: |
  version: v1alpha1
  phases:
    - name: base
      imports:
        - path: runc.yaml
      steps:
        # The backup job reads this folder.
        - id: make-data
          kind: EnsureDirectory
          spec:
            path: "{{ .vars.dataDir }}"
            mode: "0750"

workflows/scenarios/backup.yaml: |
  version: v1alpha1
  steps:
    - id: make-backups
      kind: EnsureDirectory
      spec:
        path: /var/backups/site
