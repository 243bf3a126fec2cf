steps:
  - id: add-apt-repository
    kind: ConfigureRepository
    spec:
      format: deb
      path: /etc/apt/sources.list.d/bundle.list
      repositories:
        - baseurl: "file://{{ .context.paths.bundleRoot }}/outputs/packages/deb/{{ .vars.debian.release }}"
          trusted: true

  - id: refresh-apt-repository
    kind: RefreshRepository
    spec:
      manager: apt
      update: true
      restrictToRepos: [/etc/apt/sources.list.d/bundle.list]

  - id: install-debian-packages
    kind: InstallPackage
    spec:
      manager: apt
      packages: "{{ .vars.debian.packages }}"
      restrictToRepos: [/etc/apt/sources.list.d/bundle.list]
