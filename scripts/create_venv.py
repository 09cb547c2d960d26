"""Makes `.venv` with uv in it, on a Python that may have come without pip."""

import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

VENV = Path(".venv")
NO_PIP = (
    f"{sys.executable} has no venv or pip support, and pip could not be fetched. Install it "
    "(on Debian or Ubuntu: apt install python3-venv), then run make again."
)


def find_pip(scratch: Path) -> Path | None:
    """A folder or wheel that can be run as pip."""
    if ensurepip := find_spec("ensurepip"):
        bundled = Path(str(ensurepip.origin)).with_name("_bundled")
        for folder in (bundled, Path("/usr/share/python-wheels")):
            if wheel := next(folder.glob("pip-*.whl"), None):
                return wheel / "pip"
    if pip := find_spec("pip"):
        return Path(str(pip.origin)).with_name("__pip-runner__.py")
    return pip_from_debian(scratch) if shutil.which("apt-get") else None


def pip_from_debian(scratch: Path) -> Path | None:
    """Debian and Ubuntu package pip apart from Python. Unpacking it needs no privileges."""
    for folder in ("lists/partial", "cache/archives/partial"):
        (scratch / folder).mkdir(parents=True)
    (scratch / "apt.conf").write_text(
        "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n"
        f'Dir::State::Lists "{scratch}/lists"; Dir::Cache "{scratch}/cache";\n'
        'Debug::NoLocking "true";\n'
    )
    for action in (["update"], ["download", "python3-pip-whl"]):
        subprocess.run(["apt-get", "-c", "apt.conf", *action], cwd=scratch, capture_output=True)
    for archive in scratch.glob("*.deb"):
        subprocess.run(["dpkg", "-x", archive, scratch / "unpacked"])
    wheel = next(scratch.rglob("pip-*.whl"), None)
    return wheel / "pip" if wheel else None


def main() -> None:
    print(f"Creating {VENV} with Python {sys.version.split()[0]}", flush=True)
    if subprocess.run([sys.executable, "-m", "venv", "--without-pip", VENV]).returncode:
        sys.exit(NO_PIP)
    with tempfile.TemporaryDirectory() as scratch:
        pip = find_pip(Path(scratch))
        if pip is None:
            sys.exit(NO_PIP)
        install = ["install", "--quiet", "--disable-pip-version-check", "-c", "constraints.txt"]
        if subprocess.run([VENV / "bin/python", pip, *install, "uv"]).returncode:
            sys.exit("pip could not install uv. Check the network, then run make again.")


if __name__ == "__main__":
    main()
