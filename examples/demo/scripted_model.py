"""Runs a command with a stand-in for a model on loopback. It replays four fixed turns, two of them mistakes."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.model_server import ModelServer, call

PATH = "workflows/scenarios/motd.yaml"
SCENARIO = """\
version: v1alpha1
steps:
  - id: write-motd
    kind: WriteFile
    spec:
      path: /etc/motd
      content: "This is {{ .vars.adress }}, managed by Deck."
"""
FINISH = call("finish", summary="Show each node's address at login")

with ModelServer() as server:
    server.script(
        call("file_write", path=PATH, content=SCENARIO),
        FINISH,
        call("file_edit", path=PATH, old_string="adress", new_string="address"),
        FINISH,
    )
    sys.exit(subprocess.call(sys.argv[1:], env=os.environ | server.env))
