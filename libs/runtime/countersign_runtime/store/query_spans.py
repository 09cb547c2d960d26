"""A span for each query of a recorded trace. Any other query pays for one check."""

import re
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, Self

from opentelemetry.trace import Span, SpanKind, get_current_span
from psycopg import AsyncCursor

from countersign_runtime.telemetry.tracing import span_under

_TABLE = re.compile(r"\b(?:FROM|INTO|UPDATE) ([a-z_]+)\b")
_LONGEST_TEXT = 4000


class TracedCursor(AsyncCursor[Any]):
    """Cheaper than SQLAlchemy's events, which slow every query once any is listened for."""

    async def execute(self, query: Any, *args: Any, **kwargs: Any) -> Self:
        if not get_current_span().is_recording():
            return await super().execute(query, *args, **kwargs)
        with self._span(query):
            return await super().execute(query, *args, **kwargs)

    async def executemany(self, query: Any, *args: Any, **kwargs: Any) -> None:
        if not get_current_span().is_recording():
            return await super().executemany(query, *args, **kwargs)
        with self._span(query):
            return await super().executemany(query, *args, **kwargs)

    def _span(self, query: object) -> AbstractContextManager[Span]:
        # Values travel apart from a string. A composed query may have them inside it.
        text = query[:_LONGEST_TEXT] if isinstance(query, str) else "QUERY"
        summary = _summary(text)
        attributes = {
            "db.system.name": "postgresql",
            "db.namespace": self.connection.info.dbname,
            "db.query.summary": summary,
            "db.query.text": text,
        }
        return span_under(None, summary, SpanKind.CLIENT, attributes)


@lru_cache(maxsize=512)
def _summary(text: str) -> str:
    return " ".join([*text.split(maxsplit=1)[:1], *_TABLE.findall(text)[:1]])
