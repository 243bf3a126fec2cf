steps:
  - id: load-images
    kind: LoadImage
    spec:
      sourceDir: outputs/images
      images: "{{ .vars.images }}"
      platforms: [linux/amd64]

  - id: verify-images
    kind: VerifyImage
    spec:
      images: "{{ .vars.images }}"
