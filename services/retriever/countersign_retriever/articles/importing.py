"""One import as a person sees it, from the command line or the console."""

from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from countersign_retriever.articles.article import ImportRequest, ImportSummary
from countersign_retriever.articles.readers.entries import Unreadable
from countersign_retriever.articles.readers.files import Found, read_articles

_ALL_PAGES = "Put all its pages in one folder and import that"
_UPLOAD = Path("upload")

Named = tuple[str, bytes]


@dataclass(frozen=True)
class Prepared:
    request: ImportRequest
    remarks: list[str]
    """On what was left out."""


def prepare(path: Path, *, replace: bool, overwrite: bool, names_shown: int) -> Prepared:
    """Or `Unreadable`."""
    found = read_articles(path)
    if replace and found.missing_pages:
        gap = found.missing_pages[0]
        raise Unreadable(f"{gap}, and --replace would remove the rest. {_ALL_PAGES}")
    if replace and not found.articles:
        raise Unreadable(f"{path} holds no public article with text, so --replace would remove all")
    skipped = [name for names in found.skipped.values() for name in names]
    drafts = [*skipped, *found.former_ids]
    try:
        request = ImportRequest(
            articles=found.articles, drafts=drafts, replace=replace, overwrite=overwrite
        )
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise Unreadable(f"{path}: {cause}") from None
    return Prepared(request, list(_left_out(found, names_shown)))


def prepare_upload(
    files: Sequence[Named], *, replace: bool, overwrite: bool, names_shown: int
) -> Prepared:
    """Changes the working directory, so that messages name each file as its sender does."""
    tops = {PurePosixPath(name).parts[:1] for name, _ in files}
    # One file or folder is read as the command line would read it. Several make a folder.
    root, path = (Path(), Path(*tops.pop())) if len(tops) == 1 else (_UPLOAD, _UPLOAD)
    with TemporaryDirectory() as scratch, chdir(scratch):
        for name, content in files:
            _write(root, name, content)
        return prepare(path, replace=replace, overwrite=overwrite, names_shown=names_shown)


def _write(root: Path, name: str, content: bytes) -> None:
    relative = PurePosixPath(name)
    if relative.is_absolute() or ".." in relative.parts or "\x00" in name or not relative.name:
        raise Unreadable(f"{name[:200]!r} is not the name of a file within the upload")
    try:
        (root / relative).parent.mkdir(parents=True, exist_ok=True)
        with (root / relative).open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise Unreadable(f"{name}: the upload has two files of that name") from None
    except OSError as error:
        raise Unreadable(f"{name[:200]}: {error.strerror}") from None


def outcome(summary: ImportSummary) -> str:
    counts = ", ".join(f"{count:,} {change}" for change, count in summary.counts.items())
    return f"Articles: {counts}."


def console_work(summary: ImportSummary, names_shown: int) -> Iterator[str]:
    """What became of the articles that people had worked on."""
    for what, names in (
        ("Kept as written in the console; --overwrite lets the import win", summary.kept),
        ("Deleted in the console; --overwrite brings them back", summary.still_deleted),
        ("Edits made in the console were overwritten", summary.overwritten),
        ("Taken down, and kept among the console's deleted articles", summary.taken_down),
    ):
        yield from _listed(what, names, names_shown)


def _left_out(found: Found, shown: int) -> Iterator[str]:
    for reason, names in found.skipped.items():
        yield from _listed(f"{reason} left out", names, shown)
    for gap in found.missing_pages:
        yield f"Warning: {gap}. {_ALL_PAGES}."
    unfilled = "Pages with template values or conditions that were left out"
    yield from _listed(unfilled, found.unfilled, shown)
    yield from _listed("Files of other formats left out", list(map(str, found.other_files)), shown)


def _listed(what: str, names: Sequence[str], shown: int) -> Iterator[str]:
    if names:
        yield f"{what} ({len(names):,}): {', '.join(names[:shown])}" + ", …" * (len(names) > shown)
