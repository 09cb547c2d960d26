"""Canaille on loopback. Run as a module, it installs Canaille into the cache if it is not there."""

import hashlib
import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from countersign_cli.stack.child import Child
from countersign_cli.stack.downloads import servers_folder
from countersign_cli.stack.ports import LOOPBACK, free_port, serves

PASSWORD = "open-sesame-at-the-provider"
"""Of every account."""

_HERE = Path(__file__).parent
_CLIENT = {"client_id": "countersign", "client_secret": "the-consoles-key"}


def install():
    """Gives its Python."""
    pins, uv = _HERE / "requirements.txt", Path(sys.executable).with_name("uv")
    python = Path(sys.executable).resolve()
    version = hashlib.sha256(pins.read_bytes() + f"{python} {sys.version}".encode()).hexdigest()
    folder = servers_folder().parent / "canaille" / version[:12]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / ".complete").exists():
            print("Installing Canaille for the sign-in tests", flush=True)
            adding = ["pip", "install", "--system-certs", "--compile-bytecode", "-r", pins]
            for command in (
                ["venv", "--clear", "--python", python, folder],
                [*adding, "--python", folder / "bin/python"],
            ):
                subprocess.run([uv, "--quiet", *command], cwd=folder.parent, check=True)
            (folder / ".complete").touch()
    return folder / "bin/python"


@contextmanager
def canaille_server(folder, callback, emails):
    """With an account for each name in `emails`. Gives the settings for approvals."""
    port = free_port()
    accounts = [
        {"user_name": name, "family_name": name, "emails": [email], "password": PASSWORD}
        for name, email in emails.items()
    ]
    client = _CLIENT | {"redirect_uris": [callback], "client_uri": f"http://{LOOPBACK}"}
    wanted = {"host": LOOPBACK, "port": port, "client": client, "accounts": accounts}
    child = Child(
        "Canaille",
        [install(), "-P", _HERE / "serve.py", json.dumps(wanted)],
        {"AUTHLIB_INSECURE_TRANSPORT": "1"},
        folder / "canaille.log",
        lambda: serves(port, "/.well-known/openid-configuration"),
        popen_options={"cwd": folder},
    )
    try:
        child.start()
        ours = {f"oidc_{name}": value for name, value in _CLIENT.items()}
        yield ours | {"oidc_issuer": f"http://{LOOPBACK}:{port}"}
    finally:
        child.kill()


if __name__ == "__main__":
    install()
