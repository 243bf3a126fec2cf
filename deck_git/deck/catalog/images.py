"""Kinds that carry container images: into the bundle, and from it into the runtime."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import any_text, choice, fields, listing, some, text

KINDS = (
    Kind(
        "DownloadImage",
        "Pull container images from a registry and save them in the bundle as tar archives, for offline use.",
        fields(
            "The images to save.",
            "images",
            images=some("Image references, such as registry.k8s.io/pause:3.10."),
            platforms=listing("Save one archive for each OS/ARCH or OS/ARCH/VARIANT, such as linux/arm64."),
            outputDir=text("The folder under outputs/. It must be images or lie below it.", default="images"),
            auth=some(
                "Logins for private registries.",
                fields(
                    "One registry's login.",
                    "registry",
                    "basic",
                    registry=text("The registry's host name."),
                    basic=fields(
                        "A user and a password.",
                        "username",
                        "password",
                        username=any_text("The user."),
                        password=any_text("The password or token."),
                    ),
                ),
            ),
            backend=fields("How images are pulled.", engine=choice("The only engine.", "go-containerregistry")),
        ),
        """\
- id: download-pause-image
  kind: DownloadImage
  spec:
    images: [registry.k8s.io/pause:3.10]
""",
        roles=("prepare",),
        outputs={"artifacts": "list"},
        old_names=("Image", "DownloadImages", "ImageDownload"),
        old_actions=("download",),
        old_fields={"output.dir": "outputDir"},
    ),
    Kind(
        "LoadImage",
        "Import container image archives from the bundle into containerd, Docker or Podman on the host.",
        fields(
            "The images to load, spelt as DownloadImage spelt them.",
            "images",
            images=some("Image references."),
            platforms=listing("The platforms that were downloaded, such as linux/arm64."),
            sourceDir=text(
                "The archives' folder under the bundle's root. What prepare saved is in outputs/images.",
                default="images",
            ),
            runtime=choice("What loads them. auto is ctr.", "auto", "ctr", "docker", "podman", default="auto"),
            command=some("A program to run instead, for each archive. {archive} stands for the file."),
        ),
        """\
- id: load-pause-image
  kind: LoadImage
  spec:
    images: [registry.k8s.io/pause:3.10]
    sourceDir: outputs/images
""",
        timeout="10m",
    ),
    Kind(
        "VerifyImage",
        "Check that container images are present in the host's runtime.",
        fields(
            "The images that must be there.",
            "images",
            images=some("Full references, with registry and tag, as the runtime lists them."),
            command=some("A program that lists images, one a line, in place of `ctr -n k8s.io images list -q`."),
        ),
        """\
- id: verify-pause-image
  kind: VerifyImage
  spec:
    images: [registry.k8s.io/pause:3.10]
""",
        timeout="20s",
        old_names=("Image", "VerifyImages", "ImageVerify"),
        old_actions=("verify", "present"),
    ),
)
