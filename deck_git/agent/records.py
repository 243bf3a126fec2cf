"""A local line for each run with a model: figures and fixed words, never a prompt or a reply."""

import json
import os
from contextlib import suppress
from pathlib import Path

_MAX_BYTES = 4 * 1024 * 1024


def append_record(path: Path, record: dict[str, object]) -> None:
    """A full file is set aside as `.old`. A home that cannot be written, as on a runner, does not fail the run."""
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MAX_BYTES:
            path.replace(path.with_suffix(".old"))
        with open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(json.dumps(record) + "\n")
