"""A real Gitea on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

BOT = "deck-bot"
PASSWORD = "only-for-this-test"
CONFIG = """\
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


@contextmanager
def running_gitea():
    """Yields its address and a token for each account."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # Gitea refuses root. Neither pytest's folders nor the program's own need be open to another user.
    account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
    with tempfile.TemporaryDirectory() as folder:
        program = shutil.copy(shutil.which("gitea"), folder)
        config = Path(folder, "custom/conf/app.ini")
        config.parent.mkdir(parents=True)
        config.write_text(CONFIG.format(port=port))
        for path in (folder, *Path(folder).rglob("*")):
            os.chown(path, account.pw_uid, account.pw_gid)
        env = {"PATH": os.environ["PATH"], "USER": account.pw_name, "HOME": folder, "GITEA_WORK_DIR": folder}
        how = {"env": env, "cwd": folder, "user": account.pw_uid, "stdout": subprocess.DEVNULL}
        admin = ["--username", "site", "--password", PASSWORD, "--email", "site@example.com", "--admin"]
        subprocess.run([program, "migrate"], check=True, **how)
        subprocess.run([program, "admin", "user", "create", *admin, "--must-change-password=false"], check=True, **how)
        with subprocess.Popen([program, "web"], **how) as server:
            try:
                url = f"http://127.0.0.1:{port}"
                yield url, _accounts(url)
            finally:
                server.kill()


def eventually(look, seconds=60):
    """Gitea starts, and takes in a push, a moment later."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "Gitea did not get there in time"
        time.sleep(0.1)
    return found


def _accounts(url):
    with httpx.Client(base_url=f"{url}/api/v1", timeout=60, transport=httpx.HTTPTransport(retries=8)) as client:
        tokens = {}
        for name in ("site", "alice", "bob", "oscar", BOT):
            if name != "site":
                account = {"username": name, "password": PASSWORD, "email": f"{name}@example.com"}
                account["must_change_password"] = False
                client.post("/admin/users", json=account, auth=("site", PASSWORD)).raise_for_status()
            wanted = {"name": "test", "scopes": ["all"]}
            tokens[name] = client.post(f"/users/{name}/tokens", json=wanted, auth=(name, PASSWORD)).json()["sha1"]
        return tokens
