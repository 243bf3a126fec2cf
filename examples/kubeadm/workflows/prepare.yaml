version: v1alpha1
phases:
  - name: programs
    steps:
      - id: download-kubernetes
        kind: DownloadFile
        spec:
          items:
            - source:
                url: "https://dl.k8s.io/release/{{ .vars.kubernetes.version }}/bin/linux/amd64/kubeadm"
                sha256: "{{ .vars.kubernetes.sha256.kubeadm }}"
              outputPath: files/kubeadm
            - source:
                url: "https://dl.k8s.io/release/{{ .vars.kubernetes.version }}/bin/linux/amd64/kubectl"
                sha256: "{{ .vars.kubernetes.sha256.kubectl }}"
              outputPath: files/kubectl
            - source:
                url: "https://dl.k8s.io/release/{{ .vars.kubernetes.version }}/bin/linux/amd64/kubelet"
                sha256: "{{ .vars.kubernetes.sha256.kubelet }}"
              outputPath: files/kubelet

      # The static build, since the other one is made for a newer glibc than RHEL 9 has.
      - id: download-containerd
        kind: DownloadFile
        spec:
          source:
            url: "https://github.com/containerd/containerd/releases/download/v{{ .vars.containerd.version }}/containerd-static-{{ .vars.containerd.version }}-linux-amd64.tar.gz"
            sha256: "{{ .vars.containerd.sha256 }}"
          outputPath: files/containerd.tar.gz

      - id: download-runc
        kind: DownloadFile
        spec:
          source:
            url: "https://github.com/opencontainers/runc/releases/download/{{ .vars.runc.version }}/runc.amd64"
            sha256: "{{ .vars.runc.sha256 }}"
          outputPath: files/runc

      - id: download-cni-plugins
        kind: DownloadFile
        spec:
          source:
            url: "https://github.com/containernetworking/plugins/releases/download/{{ .vars.cniPlugins.version }}/cni-plugins-linux-amd64-{{ .vars.cniPlugins.version }}.tgz"
            sha256: "{{ .vars.cniPlugins.sha256 }}"
          outputPath: files/cni-plugins.tgz

  - name: packages
    steps:
      - id: download-debian-packages
        kind: DownloadPackage
        spec:
          packages: "{{ .vars.debian.packages }}"
          distro: {family: debian, release: "{{ .vars.debian.release }}"}
          platform: linux/amd64
          repo: {type: deb-flat, generate: true}
          backend: {mode: container, image: "docker.io/library/debian:{{ .vars.debian.release }}"}

      - id: download-rhel-packages
        kind: DownloadPackage
        spec:
          packages: "{{ .vars.rhel.packages }}"
          distro: {family: rhel, release: "{{ .vars.rhel.release }}"}
          platform: linux/amd64
          repo: {type: rpm, generate: true}
          backend: {mode: container, image: "docker.io/rockylinux/rockylinux:{{ .vars.rhel.release }}"}

  - name: images
    steps:
      - id: download-images
        kind: DownloadImage
        spec:
          images: "{{ .vars.images }}"
          platforms: [linux/amd64]
