"""Where a file comes from: the `source` and `fetch` fields that several kinds share."""

from deck_git.deck.shapes import any_of, any_text, choice, fields, flag, listing, text

SOURCE = fields(
    "Where the file comes from.",
    path=text("A file on this machine, or a path inside each of fetch.sources."),
    url=text("An HTTP or HTTPS address, used alone or when path is not found."),
    bundle=fields(
        "A file at ROOT/PATH under the bundle's root. In a scenario that root is above outputs/.",
        "root",
        "path",
        root=choice("The top folder.", "files", "images", "packages"),
        path=text("The file, relative to that folder."),
    ),
    sha256=any_text("The checksum that the file must have: 64 hex digits.", pattern="^[a-fA-F0-9]{64}$"),
) | any_of("url", "path", "bundle")

FETCH = fields(
    "Places in which to look for source.path.",
    sources=listing(
        "Tried in order. With any listed, source.path alone is not tried.",
        fields(
            "A folder or a server.",
            "type",
            type=choice(
                "local and bundle take a path; repo and online take a url.", "local", "bundle", "repo", "online"
            ),
            path=text("The folder that holds source.path."),
            url=text("The address that source.path is added to."),
        )
        | any_of("path", "url"),
    ),
    offlineOnly=flag("Refuse source.url and online sources.", default=False),
)
