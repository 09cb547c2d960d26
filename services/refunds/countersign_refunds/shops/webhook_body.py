"""A webhook's sender holds none of our tokens, so what it may send is limited."""

from fastapi import HTTPException, Request


async def limited_body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, f"The body is over the limit of {limit // 1024} KB.")
    return bytes(body)
