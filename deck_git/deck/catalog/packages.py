"""Kinds that install OS packages."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.catalog.repositories import MANAGER, REPO_FILTERS
from deck_git.deck.shapes import FILLED, Schema, fields, flag, having, holding, implies, listing, some, text

_TIMEOUT = "10m"
# No release has the kinds for one manager yet, so they sort after the last that lacks them.
_AFTER_LAST_RELEASE = "v0.2.10"

_APT = fields(
    "Options of apt-get.",
    installRecommends=flag("Also install recommended packages."),
    fixBroken=flag("Mend broken dependencies."),
    allowDowngrade=flag("Accept an older version than the one installed."),
    failOnAutoremove=flag("Fail rather than remove a package."),
    defaultRelease=text("The release to prefer."),
    dpkgOptions=listing("Options for dpkg, such as force-confold.", FILLED),
)
_DNF = fields(
    "Options of dnf.",
    installWeakDeps=flag("Also install weak dependencies."),
    skipBroken=flag("Skip packages whose dependencies are missing."),
    allowErasing=flag("Remove packages that conflict."),
    best=flag("Insist on the newest versions."),
    cacheOnly=flag("Use only the indexes that are cached."),
    disableGpgCheck=flag("Do not check signatures."),
    excludePackages=listing("Packages never to install.", FILLED),
)


def _installing(**options: Schema) -> Schema:
    return fields(
        "The packages to install.",
        "packages",
        packages=some("Package names."),
        source=fields(
            "Install every package file below a folder, whatever packages lists.",
            "type",
            "path",
            type={"description": "The only type.", "const": "local-repo"},
            path=text("The folder on the host. It is not relative to the bundle."),
        ),
        **REPO_FILTERS,
        **options,
    )


KINDS = (
    Kind(
        "InstallPackage",
        "Install OS packages (software) with apt or dnf, whichever the host has.",
        _installing(manager=MANAGER, apt=_APT, dnf=_DNF)
        | implies(
            (having("apt"), holding("manager", "apt")),
            (having("dnf"), holding("manager", "dnf")),
            (holding("manager", "apt"), {"not": having("dnf")}),
            (holding("manager", "dnf"), {"not": having("apt")}),
        ),
        """\
- id: install-network-tools
  kind: InstallPackage
  spec:
    packages: [ethtool, socat]
""",
        timeout=_TIMEOUT,
        old_names=("Packages", "InstallPackages", "PackagesInstall"),
        old_actions=("install",),
    ),
    Kind(
        "InstallAptPackage",
        "Install deb packages with apt on Debian or Ubuntu.",
        _installing(apt=_APT),
        """\
- id: install-conntrack
  kind: InstallAptPackage
  when: runtime.host.os.family == "debian"
  spec:
    packages: [conntrack]
    apt:
      installRecommends: false
""",
        since=_AFTER_LAST_RELEASE,
        family="debian",
        timeout=_TIMEOUT,
    ),
    Kind(
        "InstallDnfPackage",
        "Install rpm packages with dnf (yum) on RHEL, Rocky, AlmaLinux, CentOS or Fedora.",
        _installing(dnf=_DNF),
        """\
- id: install-conntrack-tools
  kind: InstallDnfPackage
  when: runtime.host.os.family == "rhel"
  spec:
    packages: [conntrack-tools]
    dnf:
      installWeakDeps: false
""",
        since=_AFTER_LAST_RELEASE,
        family="rhel",
        timeout=_TIMEOUT,
    ),
)
