"""Kinds that put files and OS packages in the bundle."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.catalog.sources import FETCH, SOURCE
from deck_git.deck.shapes import (
    any_of,
    any_text,
    choice,
    fields,
    flag,
    having,
    holding,
    implies,
    listing,
    mode,
    some,
    text,
)

_REPO_TYPES = {"debian": "deb-flat", "rhel": "rpm"}
_OUTPUT_PATH = (
    "The file to write under outputs/. It must lie below files/, and is files/ and the source's name if unset."
)

KINDS = (
    Kind(
        "DownloadFile",
        "Download a file, such as a binary or tarball, from a URL or the build machine into the bundle.",
        fields(
            "One source, or several items.",
            source=SOURCE,
            fetch=FETCH,
            outputPath=text(_OUTPUT_PATH),
            mode=mode("The file's permissions."),
            items=some(
                "Several files. The step's own source, fetch, outputPath and mode are then not used.",
                fields(
                    "One file.",
                    "source",
                    source=SOURCE,
                    fetch=FETCH,
                    outputPath=any_text(_OUTPUT_PATH),
                    mode=any_text('The file\'s permissions, in octal and in quotes, such as "0755".'),
                ),
            ),
        )
        | any_of("source", "items"),
        """\
- id: download-runc
  kind: DownloadFile
  spec:
    source:
      url: https://github.com/opencontainers/runc/releases/download/v1.2.2/runc.amd64
    outputPath: files/runc
""",
        roles=("prepare",),
        outputs={"outputPath": "string", "outputPaths": "list", "artifacts": "list"},
        old_names=("File", "FileDownload"),
        old_actions=("download",),
        old_fields={"output.path": "outputPath", "output.chmod": "mode"},
    ),
    Kind(
        "DownloadPackage",
        "Download deb or rpm packages with their dependencies into the bundle, as an offline repository.",
        fields(
            "The packages, and the OS that they are for. The step replaces its whole folder.",
            "packages",
            "distro",
            "repo",
            "backend",
            packages=some("Package names."),
            distro=fields(
                "The OS on site.",
                "family",
                "release",
                family=choice("The OS family.", *_REPO_TYPES),
                release=text('The name of the release\'s folder, such as ubuntu2204 or "9".'),
            ),
            repo=fields(
                "The repository to build.",
                "type",
                type=choice("deb-flat for debian, rpm for rhel.", *_REPO_TYPES.values()),
                generate=flag("Write the index that apt or dnf needs.", default=False),
                pkgsDir=text("The subfolder for .deb files.", default="pkgs"),
                modules=listing(
                    "dnf module streams to enable first.",
                    fields("One stream.", "name", "stream", name=text("The module."), stream=text("Its stream.")),
                ),
            ),
            backend=fields(
                "The container in which packages are fetched.",
                "mode",
                "image",
                mode=choice("The only mode.", "container"),
                image=text("An image of the OS on site."),
                runtime=choice("What runs it on the build machine.", "auto", "docker", "podman", default="auto"),
            ),
            platform=any_text("The container's OS/ARCH or OS/ARCH/VARIANT, such as linux/arm64."),
            outputDir=text("The folder under outputs/, at or below packages, in place of packages/TYPE/RELEASE."),
        )
        | implies(
            *(
                (
                    {"properties": {"distro": holding("family", family)}, **having("distro")},
                    {"properties": {"repo": {"properties": {"type": {"const": repo_type}}}}},
                )
                for family, repo_type in _REPO_TYPES.items()
            )
        ),
        """\
- id: download-debian-packages
  kind: DownloadPackage
  spec:
    packages: [conntrack, socat]
    distro:
      family: debian
      release: ubuntu2204
    repo:
      type: deb-flat
      generate: true
    backend:
      mode: container
      image: ubuntu:22.04
""",
        roles=("prepare",),
        outputs={"artifacts": "list"},
        old_names=("Packages", "DownloadPackages", "DownloadK8sPackages", "PackagesDownload"),
        old_actions=("download",),
        old_fields={"output.dir": "outputDir"},
        old_values={"repo.type": {"apt-flat": "deb-flat", "yum": "rpm"}},
    ),
)
