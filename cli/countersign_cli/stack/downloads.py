"""Fetches a server's build from Debian or conda-forge into the cache, with no privileges."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import site_cache_path, user_cache_path

Report = Callable[[str], None]

_COMPLETE = ".complete"
# The machine's own hooks would act on the machine's own package cache.
_APT_CONFIG = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Dir::State::Lists "{folder}/lists";
Dir::Cache "{folder}/cache";
Debug::NoLocking "true";
Acquire::Languages "none";
Acquire::Retries "1";
Acquire::http::Timeout "30";
"""


class DownloadFailed(Exception):
    pass


def servers_folder() -> Path:
    if chosen := os.environ.get("COUNTERSIGN_CACHE_DIR"):
        return Path(chosen).expanduser().absolute() / "servers"
    # Postgres refuses to run as root, and no other user can run a program in root's home.
    cache = site_cache_path if os.geteuid() == 0 else user_cache_path
    return cache("countersign") / "servers"


def fetched(pattern: str) -> list[Path]:
    """The folders of downloads that were finished."""
    return sorted(mark.parent for mark in servers_folder().glob(f"{pattern}/{_COMPLETE}"))


def from_debian(
    package: str, name: str, release: str | None = None, needs: Sequence[str] = ()
) -> Path:
    """Unpacks the package without installing it: this machine's own, or another `release`'s."""
    if not (shutil.which("apt-get") and shutil.which("dpkg")):
        raise DownloadFailed("this machine has no apt-get")

    def unpack(target: Path, scratch: Path) -> None:
        for folder in ("lists/partial", "cache/archives/partial"):
            (scratch / folder).mkdir(parents=True)
        (scratch / "apt.conf").write_text(_APT_CONFIG.format(folder=scratch))
        apt = ["apt-get", "-qq", "-c", str(scratch / "apt.conf")]
        if release:
            (scratch / "sources.list").write_text(f"deb {_debian_mirror()} {release} main\n")
            apt += ["-o", f"Dir::Etc::SourceList={scratch}/sources.list"]
            apt += ["-o", f"Dir::Etc::SourceParts={os.devnull}"]
        # One broken source fails the update, though another may well have the package.
        update_trouble = _trouble_running([*apt, "update"], scratch)
        trouble = _trouble_running([*apt, "download", package, *needs], scratch)
        archives = list(scratch.glob("*.deb"))
        if len(archives) <= len(needs):
            raise DownloadFailed(update_trouble or trouble or f"apt has no {package}")
        for archive in archives:
            if trouble := _trouble_running(["dpkg", "-x", str(archive), str(target)], scratch):
                raise DownloadFailed(trouble)

    return _fetch_once(name, unpack)


def from_conda_forge(spec: str, name: str) -> Path:
    channel = os.environ.get("COUNTERSIGN_CONDA_CHANNEL") or "conda-forge"

    async def install(target: Path, scratch: Path) -> None:
        import rattler  # slow to load, and most starts fetch nothing

        records = await rattler.solve(
            [channel],
            [spec],
            gateway=rattler.Gateway(cache_dir=scratch / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target, cache_dir=scratch / "packages", show_progress=False)

    def unpack(target: Path, scratch: Path) -> None:
        try:
            asyncio.run(install(target, scratch))
        except Exception as error:  # rattler's errors share no base class
            raise DownloadFailed(" ".join(str(error).split())[:300]) from error

    return _fetch_once(name, unpack)


def _debian_mirror() -> str:
    listing = [
        "apt-get",
        "indextargets",
        "--no-release-info",
        "--format",
        "$(COMPONENT) $(REPO_URI)",
    ]
    for line in subprocess.run(listing, capture_output=True, text=True).stdout.splitlines():
        component, _, address = line.partition(" ")
        # Cloud images name a list of mirrors instead of one.
        if component == "main" and address.rstrip("/").endswith(("/debian", "/debian.list")):
            return address
    raise DownloadFailed("none of this machine's apt sources is a Debian mirror")


def _fetch_once(name: str, unpack: Callable[[Path, Path], None]) -> Path:
    """Unpacks in place and then marks it complete, because conda's builds cannot be moved."""
    target = servers_folder() / name
    with _readable_by_all():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.parent / f"{name}.lock"):
            if not (target / _COMPLETE).exists():
                shutil.rmtree(target, ignore_errors=True)
                with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
                    unpack(target, Path(scratch))
                (target / _COMPLETE).touch()
    return target


@contextmanager
def _readable_by_all() -> Iterator[None]:
    previous = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(previous)


def _trouble_running(command: list[str], folder: Path) -> str:
    """The first complaint of a command that failed, or nothing."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    except subprocess.TimeoutExpired:
        return f"{command[0]} took over ten minutes"
    complaints = [line for line in done.stderr.splitlines() if "Failed to fetch" in line]
    if done.returncode:
        complaints += [*done.stderr.strip().splitlines()[-1:], f"{command[0]} failed"]
    return complaints[0] if complaints else ""
