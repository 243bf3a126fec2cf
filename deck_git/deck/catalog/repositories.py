"""Kinds that tell apt or dnf where packages are."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.shapes import (
    FILLED,
    any_of,
    any_text,
    choice,
    fields,
    flag,
    having,
    holding,
    implies,
    listing,
    mapping,
    mode,
    of_types,
    some,
    text,
)

MANAGER = choice("The package manager. auto goes by the host's OS family.", "auto", "apt", "dnf", default="auto")
REPO_FILTERS = {
    "restrictToRepos": listing("Use only these: source files or patterns for apt, repository ids for dnf.", FILLED),
    "excludeRepos": listing("Leave these out: source files or patterns for apt, repository ids for dnf.", FILLED),
}

# The field without which Deck drops an entry, for each format.
_ENTRY_KEY = {"deb": "baseurl", "rpm": "id"}

_REPOSITORY = fields(
    "One repository. deb needs baseurl, and rpm needs id.",
    baseurl=text("The repository's URL."),
    id=text("rpm: the repository's id."),
    name=text("rpm: its name for people."),
    enabled=flag("rpm: whether dnf uses it."),
    gpgcheck=flag("rpm: check the packages' signatures."),
    gpgkey=text("rpm: the URL of the signing key."),
    extra=mapping("rpm: more keys for the section.", {"anyOf": of_types("string", "boolean", "integer", "number")}),
    type=choice("deb: binary or source packages.", "deb", "deb-src", default="deb"),
    suite=text("deb: the suite. The default suits a flat repository.", default="./"),
    component=text("deb: the component, such as main."),
    trusted=flag("deb: accept it with no signature.", default=False),
) | any_of("id", "baseurl")

KINDS = (
    Kind(
        "ConfigureRepository",
        "Point apt, dnf or yum at a local package repository or mirror, by writing its sources list or repo file.",
        fields(
            "The repositories, and what to do with those that the host has.",
            "repositories",
            repositories=some("The entries of the file.", _REPOSITORY),
            format=choice(
                "The file's format. auto goes by the host's OS family.", "auto", "deb", "rpm", default="auto"
            ),
            path=any_text("The file to write, in place of deck-offline.list or deck-offline.repo."),
            mode=mode("The file's permissions."),
            replaceExisting=flag("First delete all repository files, those of earlier steps too.", default=False),
            disableExisting=flag("First turn the others off: deb deletes them, rpm sets enabled=0.", default=False),
            backupPaths=listing("Patterns of files to copy to NAME.deck.bak first."),
            cleanupPaths=listing("Patterns of files to delete first."),
        )
        | implies(
            *(
                (holding("format", format), {"properties": {"repositories": {"items": having(key)}}})
                for format, key in _ENTRY_KEY.items()
            )
        ),
        """\
- id: use-site-repository
  kind: ConfigureRepository
  spec:
    format: deb
    replaceExisting: true
    repositories:
      - baseurl: http://10.0.0.5:8080/packages/deb/ubuntu2204
        trusted: true
""",
        outputs={"path": "string"},
        old_names=("RepoConfig", "Repository"),
        old_fields={"refreshCache": ""},
        old_values={"format": {"apt": "deb", "yum": "rpm"}},
    ),
    Kind(
        "RefreshRepository",
        "Update or clean the package index cache, like apt-get update or dnf makecache.",
        fields(
            "At least one of clean and update must be true.",
            manager=MANAGER,
            clean=flag("Drop what is cached first.", default=False),
            update=flag("Fetch the repositories' indexes.", default=False),
            **REPO_FILTERS,
        )
        | {"anyOf": [holding("clean", True), holding("update", True)]},
        """\
- id: refresh-package-index
  kind: RefreshRepository
  spec:
    clean: true
    update: true
""",
        timeout="2m",
        old_names=("PackageCache",),
    ),
)
