import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
COMMAND_LINE_ONLY = {"aiosmtpd", "click", "psutil", "py-rattler", "rich"}


def read(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())


def members():
    patterns = read(ROOT)["tool"]["uv"]["workspace"]["members"]
    return [folder for pattern in patterns for folder in ROOT.glob(pattern) if folder.is_dir()]


def requirements(folder):
    project = read(folder)["project"]
    groups = [project["dependencies"], *project.get("optional-dependencies", {}).values()]
    return {Requirement(line) for group in groups for line in group}


def test_the_root_needs_exactly_what_its_members_and_the_command_line_need():
    siblings = {read(member)["project"]["name"] for member in members()}
    needed = {r for member in members() for r in requirements(member) if r.name not in siblings}

    assert needed - requirements(ROOT) == set()
    assert {r.name for r in requirements(ROOT) - needed} == COMMAND_LINE_ONLY


def test_the_root_wheel_ships_every_package():
    packages = {
        str(path.parent.relative_to(ROOT))
        for path in ROOT.glob("[a-z]*/**/countersign_*/__init__.py")
    }

    assert set(read(ROOT)["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]) == packages


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [(pin.name, next(iter(pin.specifier)).version) for pin in map(Requirement, lines)]
    wanted = requirements(ROOT) | set(map(Requirement, read(ROOT)["dependency-groups"]["dev"]))

    unpinned = [
        str(r)
        for r in wanted
        if not any(name == canonicalize_name(r.name) and pin in r.specifier for name, pin in pins)
    ]

    assert unpinned == [], "run `make constraints`"


def test_the_pins_name_no_download_address():
    assert "://" not in (ROOT / "constraints.txt").read_text()
