"""Kinds that make files, folders and links."""

from deck_git.deck.catalog.kind import Kind
from deck_git.deck.catalog.sources import FETCH, SOURCE
from deck_git.deck.shapes import any_text, exactly_one_of, fields, flag, listing, mode, one_of, text

_NO_OWNER = {"owner": "", "group": ""}

KINDS = (
    Kind(
        "WriteFile",
        "Write text, such as a config file or a script, to a file on the host, replacing what was there.",
        fields(
            "A path, and either content or template.",
            "path",
            path=text("The file to write. Missing folders are made."),
            content=any_text("The file's text. A final newline is added."),
            template=any_text("Another name for content. It is rendered only once, too."),
            mode=mode("The file's permissions. A new file otherwise gets 0644."),
        )
        | exactly_one_of("content", "template"),
        """\
- id: write-crictl-config
  kind: WriteFile
  spec:
    path: /etc/crictl.yaml
    content: |
      runtime-endpoint: unix:///run/containerd/containerd.sock
""",
        outputs={"path": "string"},
        parallel=True,
        old_names=("File", "FileWrite", "InstallFile", "TemplateFile"),
        old_actions=("write", "install"),
        old_fields={"dest": "path", "contentFromTemplate": "template"} | _NO_OWNER,
    ),
    Kind(
        "CopyFile",
        "Copy one file, such as a binary, into place from the bundle, the host or a server's URL.",
        fields(
            "A source and a target.",
            "source",
            "path",
            source=SOURCE,
            fetch=FETCH,
            path=text("The file to write, not its folder. Missing folders are made."),
            mode=mode("The copy's permissions. The source's are not kept, so a program needs this."),
        ),
        """\
- id: install-runc
  kind: CopyFile
  spec:
    source:
      path: "{{ .context.paths.bundleRoot }}/outputs/files/runc"
    path: /usr/local/sbin/runc
    mode: "0755"
""",
        outputs={"path": "string"},
        parallel=True,
        old_names=("File", "FileCopy", "InstallArtifacts", "Artifacts"),
        old_actions=("copy",),
        old_fields={"src": "source.path", "dest": "path"} | _NO_OWNER,
    ),
    Kind(
        "ExtractArchive",
        "Unpack a gzipped tar archive (a .tar.gz or .tgz tarball) into a folder on the host.",
        fields(
            "An archive and a folder.",
            "source",
            "path",
            source=SOURCE,
            fetch=FETCH,
            path=text("The folder to unpack into. Links in the archive are skipped."),
            include=listing("Unpack only the entries with exactly these names."),
            mode=mode("Permissions for all that is unpacked, folders too."),
        ),
        """\
- id: unpack-cni-plugins
  kind: ExtractArchive
  spec:
    source:
      path: "{{ .context.paths.bundleRoot }}/outputs/files/cni-plugins.tgz"
    path: /opt/cni/bin
""",
        outputs={"path": "string"},
        parallel=True,
        old_names=("InstallArtifacts", "Artifacts"),
        old_fields={"src": "source.path", "dest": "path"},
    ),
    Kind(
        "EnsureDirectory",
        "Create a directory (folder) and its parents if they are missing, like mkdir -p.",
        fields(
            "A folder.",
            "path",
            path=text("The folder to make."),
            mode=mode("The folder's permissions. A new folder otherwise gets 0755."),
        ),
        """\
- id: make-registry-folder
  kind: EnsureDirectory
  spec:
    path: /var/lib/registry
    mode: "0750"
""",
        outputs={"path": "string"},
        parallel=True,
        old_names=("EnsureDir", "Directory"),
        old_fields=_NO_OWNER,
    ),
    Kind(
        "CreateSymlink",
        "Create a symbolic link (symlink) that points to a file or folder, like ln -s.",
        fields(
            "A link and its target.",
            "path",
            "target",
            path=text("Where the link is made."),
            target=text("What the link points to."),
            force=flag("Replace a file or link that is already there. A folder is never replaced.", default=False),
            createParent=flag("Make the link's folder if it is missing.", default=False),
            requireTarget=flag("Fail if the target is missing.", default=False),
            ignoreMissingTarget=flag("Make no link if the target is missing.", default=False),
        ),
        """\
- id: link-kubectl
  kind: CreateSymlink
  spec:
    path: /usr/bin/kubectl
    target: /usr/local/bin/kubectl
    force: true
""",
        outputs={"path": "string"},
        old_names=("Symlink",),
    ),
    Kind(
        "WriteSystemdUnit",
        "Write a systemd unit file or drop-in override that defines a service, without starting it.",
        fields(
            "A path, and either content or template.",
            "path",
            path=text("The unit or drop-in file to write."),
            content=any_text("The unit's text."),
            template=any_text("Another name for content."),
            mode=mode("The file's permissions. A new file otherwise gets 0644."),
            daemonReload=flag("Have systemd read its units again afterwards.", default=False),
        )
        | one_of("content", "template"),
        """\
- id: write-kubelet-drop-in
  kind: WriteSystemdUnit
  spec:
    path: /etc/systemd/system/kubelet.service.d/20-restart.conf
    content: |
      [Service]
      Restart=always
    daemonReload: true
""",
        outputs={"path": "string"},
        timeout="30s",
        old_names=("SystemdUnit",),
        old_fields={"contentFromTemplate": "template"},
    ),
)
