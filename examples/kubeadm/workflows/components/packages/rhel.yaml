steps:
  - id: add-dnf-repository
    kind: ConfigureRepository
    spec:
      format: rpm
      path: /etc/yum.repos.d/bundle.repo
      repositories:
        - id: bundle
          name: Packages from the bundle
          baseurl: "file://{{ .context.paths.bundleRoot }}/outputs/packages/rpm/{{ .vars.rhel.release }}"
          enabled: true
          gpgcheck: false

  - id: install-rhel-packages
    kind: InstallPackage
    spec:
      manager: dnf
      packages: "{{ .vars.rhel.packages }}"
      restrictToRepos: [bundle]
