"""Image references and platforms, as Deck reads them."""

import re
from typing import NamedTuple

from deck_git.deck.catalog.faults import Faults, fault, required, vet
from deck_git.deck.field import Field

DOCKER_HUB = "docker.io"
# The name by which Deck's registry client knows it.
DOCKER_HUB_API = "index.docker.io"

_ARCHITECTURES = ("386", "amd64", "arm", "arm64", "loong64", "mips64le", "ppc64le", "riscv64", "s390x", "wasm")

# go-containerregistry's rules: a first part is a registry only if it holds a dot or a colon. It takes
# https://a/b too, for a registry named https, but could never pull that.
_REFERENCE = (
    r"(?:(?=[^/]*[.:])((?:\[[0-9A-Fa-f:.]+\]|[\w.~!$&'()*+,;=-]*+)(?::[0-9]*)?)/|(?![^/]*[.:][^/]*/))"
    r"(?!/)([a-z0-9_./-]{2,255})(?::([A-Za-z0-9_.-]{0,128}))?(?:@(sha256:[0-9a-f]{64}))?"
)


class ImageReference(NamedTuple):
    """The parts of a reference. Those that it leaves out are ""."""

    registry: str
    repository: str
    tag: str
    digest: str

    @property
    def full_name(self) -> str:
        """The name under which a container runtime lists the image."""
        registry, repository = self.registry, self.repository
        if registry in ("", DOCKER_HUB, DOCKER_HUB_API) and (registry or not repository.startswith("localhost/")):
            registry, repository = DOCKER_HUB, repository if "/" in repository else f"library/{repository}"
        name = f"{registry}/{repository}".removeprefix("/")
        return f"{name}@{self.digest}" if self.digest else f"{name}:{self.tag or 'latest'}"


def parse_image(text: str) -> ImageReference | None:
    """A reference's parts, or None if DownloadImage refuses it."""
    found = re.fullmatch(_REFERENCE, text)
    return ImageReference(*found.groups("")) if found else None


def parse_platform(text: str) -> str | None:
    """A platform as Deck spells it, or None if it is not OS/ARCH or OS/ARCH/VARIANT."""
    parts = [part.strip() for part in text.lower().split("/")]
    return "/".join(parts) if len(parts) in (2, 3) and all(parts) else None


def archive_name(image: str, platform: str = "") -> str:
    """The file that DownloadImage writes and LoadImage reads. `platform` comes from `parse_platform`."""
    name = f"{image}_{platform}" if platform else image
    return name.replace("/", "_").replace(":", "_").replace("@", "_") + ".tar"


def valid_platform(field: Field) -> Faults:
    yield from vet("platform-invalid", field, _not_a_platform, hint="write OS/ARCH, such as linux/amd64")
    yield from vet("likely-to-fail", field, _unpublished, hint="use Go's names, such as amd64 and arm64")


def _unpublished(text: str) -> str | None:
    platform = parse_platform(text)
    if platform and (arch := platform.split("/")[1]) not in _ARCHITECTURES:
        return f"names {arch}, which is no architecture that images are published for"
    return None


def _not_a_platform(text: str) -> str | None:
    return None if parse_platform(text) else f'is "{text}", which is not a platform'


def valid_platforms(platforms: Field) -> Faults:
    seen = set()
    for field in platforms.children():
        yield from required(field)
        yield from valid_platform(field)
        if platform := parse_platform(field.text or ""):
            if platform in seen:
                yield fault("platform-invalid", field, f"repeats {platform}", "list each platform once")
            seen.add(platform)
