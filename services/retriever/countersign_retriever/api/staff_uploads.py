"""The files of articles that an admin uploads, through approvals."""

import asyncio
from functools import partial

from fastapi import APIRouter, HTTPException, Request
from starlette.datastructures import UploadFile

from countersign_contracts.base import Frozen
from countersign_retriever.articles.importing import Named, console_work, outcome, prepare_upload
from countersign_retriever.articles.readers.entries import Unreadable
from countersign_retriever.search.help_center import NOT_INDEXED, HelpCenter, NotIndexed
from countersign_runtime.apart import run_apart

MOST_FILES = 10_000
NAMES_SHOWN = 500


class Report(Frozen):
    summary: str
    counts: dict[str, int]
    warnings: list[str]
    remarks: list[str]


def staff_upload_routes(help_center: HelpCenter) -> APIRouter:
    router = APIRouter(prefix="/staff-uploads")
    # Reading and embedding each take a core, and questions need the rest.
    turn = asyncio.Lock()

    @router.post("/articles")
    async def upload(
        request: Request, by: str, replace: bool = False, overwrite: bool = False
    ) -> Report:
        files = await _files_of(request)
        job = partial(
            prepare_upload, files, replace=replace, overwrite=overwrite, names_shown=NAMES_SHOWN
        )
        async with turn:
            try:
                prepared = await run_apart(job, Unreadable)
            except Unreadable as error:
                raise HTTPException(422, f"{error}. Nothing was changed.") from None
            summary = await help_center.import_articles(prepared.request, by, _name_of(files))
        warnings = list(console_work(summary, NAMES_SHOWN))
        try:
            await help_center.make_searchable()
        except NotIndexed:
            warnings.insert(0, NOT_INDEXED)
        return Report(
            summary=outcome(summary),
            counts=summary.counts,
            warnings=warnings,
            remarks=prepared.remarks,
        )

    return router


async def _files_of(request: Request) -> list[Named]:
    async with request.form(max_files=MOST_FILES) as form:
        parts = [part for _, part in form.multi_items()]
        files = [(p.filename or "", await p.read()) for p in parts if isinstance(p, UploadFile)]
    if not files or len(files) < len(parts):
        raise HTTPException(422, "Send one or more files as multipart/form-data, and nothing else.")
    return files


def _name_of(files: list[Named]) -> str:
    first = files[0][0][:255]
    return f"{first} and {len(files) - 1:,} more" if len(files) > 1 else first
