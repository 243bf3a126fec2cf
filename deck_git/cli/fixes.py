"""Writes the edits of `lint --fix` to the files on disk."""

import os
import shutil
import tempfile
from contextlib import suppress

from deck_git.cli import output
from deck_git.cli.location import Location, Selection
from deck_git.errors import DeckGitError
from deck_git.lint.fix import fixed_files
from deck_git.lint.judge import Options
from deck_git.snapshot import Entry, Folder


def fix(selection: Selection, options: Options) -> Selection:
    """Mend the selected files on disk, even when the verdict is on the index. Returns what to judge now."""
    top = selection.location.top
    disk = Folder(top)
    fixed = fixed_files(disk, sorted(selection.whole), options)
    for root in selection.files.keys() - selection.whole:
        named = {disk.resolve(path)[0] for path in selection.files[root] if disk.entry(path) is Entry.FILE}
        fixed.update(item for item in fixed_files(disk, [root], options).items() if item[0] in named)
    on_disk = isinstance(selection.location.snapshot, Folder)
    for path, content in sorted(fixed.items()):
        name = os.path.relpath(os.path.join(top, path))
        try:
            _rewrite(os.path.join(top, path), content)
        except OSError as error:
            raise DeckGitError(f"cannot fix {name}: {error.strerror}") from error
        output.tell(f"fixed {name}" if on_disk else f"fixed {name} on disk; review it, then `git add` it")
    return selection._replace(location=Location(top, Folder(top))) if on_disk else selection


def _rewrite(path: str, content: bytes) -> None:
    """Replace a file in one step, so that a full disk or a kill leaves the old one whole."""
    status = os.stat(path)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path), prefix=".deck-git-") as folder:
        draft = os.path.join(folder, "draft")
        with open(draft, "wb") as file:
            file.write(content)
        if status.st_nlink > 1:  # a rename would part it from its other names
            shutil.copyfile(draft, path)
            return
        with suppress(PermissionError):
            os.chown(draft, status.st_uid, status.st_gid)
        shutil.copymode(path, draft)
        os.replace(draft, path)
