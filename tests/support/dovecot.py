"""A real Dovecot on loopback. Its packages are unpacked into the cache, which needs no root."""

import grp
import imaplib
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from countersign_cli.stack.child import Child
from countersign_cli.stack.downloads import from_debian
from countersign_cli.stack.ports import LOOPBACK, free_port

PASSWORD = "open-sesame"
"""Of every account. It also passes as an OAuth2 access token."""

_NEEDS = ("dovecot-core", "libsodium23", "libunwind8")
_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/run
libexec_dir = {programs}
mail_plugin_dir = {programs}/modules
import_environment = LD_LIBRARY_PATH
log_path = /dev/stderr
protocols = imap
listen = {host}
ssl = no
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:{folder}/%u
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""


@contextmanager
def dovecot_server():
    """Gives its port."""
    if not shutil.which("apt-get"):
        pytest.skip("Dovecot is fetched with apt, which this machine lacks")
    root = from_debian("dovecot-imapd", "dovecot", needs=_NEEDS)
    programs, master, port = root / "usr/lib/dovecot", root / "usr/sbin/dovecot", free_port()
    libraries = [programs, programs / "modules/old-stats", *root.glob("usr/lib/*-linux-*")]
    version = subprocess.check_output([master, "--version"], env=_loading(libraries), text=True)
    if not version.startswith("2.3."):
        pytest.skip(f"the tests can configure Dovecot 2.3, and apt has {version.strip()}")

    account, options = _unprivileged()
    # Not in pytest's folder: another account must reach it, and a socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        _relocate(programs, Path(folder, "run"))
        for path in (folder, *Path(folder).rglob("*")):
            os.lchown(path, account.pw_uid, account.pw_gid)
        environment = _loading([Path(folder, "run"), *libraries])
        config = Path(folder, "dovecot.conf")
        names = {"user": account.pw_name, "group": grp.getgrgid(account.pw_gid).gr_name}
        places = {"folder": folder, "programs": programs, "host": LOOPBACK, "port": port}
        config.write_text(_CONFIG.format(**names, **places, password=PASSWORD))
        config.chmod(0o644)
        # Started directly, it would look for this program in /usr/bin.
        doveconf = [root / "usr/bin/doveconf", "-f", "service=master", "-m", "master", "-c", config]
        command = [*doveconf, "-e", master, "-F", "-c", config]
        log = Path(folder, "log")
        child = Child(
            "Dovecot", command, environment, log, lambda: _answers(port, log), popen_options=options
        )
        try:
            child.start()
            yield port
        finally:
            child.kill()


def _loading(libraries):
    return {"LD_LIBRARY_PATH": ":".join(map(str, libraries))}


def _relocate(programs, working_folder):
    """No setting moves its TLS module, so a copy of its library gets a relative path to it."""
    built_in = b"/usr/lib/dovecot/modules\0"
    relative = b"." + b"/modules\0".rjust(len(built_in) - 1, b"/")
    working_folder.mkdir()
    library = (programs / "libdovecot.so.0").read_bytes()
    (working_folder / "libdovecot.so.0").write_bytes(library.replace(built_in, relative))
    (working_folder / "modules").symlink_to(programs / "modules")


def _unprivileged():
    """Dovecot will not read mail as root."""
    if os.geteuid():
        return pwd.getpwuid(os.geteuid()), {}
    nobody = pwd.getpwnam("nobody")
    return nobody, {"cwd": "/", "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _answers(port, log):
    # Its master outlives a part that cannot start.
    assert "Fatal:" not in log.read_text(), log.read_text()
    try:
        with imaplib.IMAP4(LOOPBACK, port, timeout=20) as client:
            client.login("probe", PASSWORD)
    except (OSError, imaplib.IMAP4.error):
        return False
    return True
