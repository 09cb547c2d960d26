"""Whether a database has had its service's migrations, found without loading Alembic."""

import re
from functools import cache
from importlib.resources import files

from psycopg.errors import UndefinedTable
from sqlalchemy import exc, text
from sqlalchemy.ext.asyncio import AsyncConnection

from countersign_contracts.topology import ServiceName
from countersign_runtime.failures import NotYet

NOT_MIGRATED = "the database is not migrated"
_REVISION = re.compile(r"""^revision\b[^=]*= *["']([^"']+)""", re.MULTILINE)


@cache
def revisions(service: ServiceName) -> list[str]:
    """Oldest first, as their files are numbered."""
    scripts = (files(f"countersign_{service}") / "migrations").iterdir()
    return [
        revision
        for script in sorted(scripts, key=lambda script: script.name)
        if script.name.endswith(".py")
        for revision in _REVISION.findall(script.read_text(encoding="utf-8"))
    ]


async def require_migrated(db: AsyncConnection, service: ServiceName) -> None:
    """A revision that we do not know is a newer one: old replicas serve on during an upgrade."""
    try:
        current = await db.scalar(text("SELECT version_num FROM alembic_version"))
    except exc.ProgrammingError as error:
        if not isinstance(error.orig, UndefinedTable):
            raise
        current = None
    if current is None or current in revisions(service)[:-1]:
        raise NotYet(NOT_MIGRATED)
