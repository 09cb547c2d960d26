"""Passwords, of which only Argon2 hashes are kept."""

import asyncio
import secrets
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import Argon2Error, InvalidHashError

SHORTEST, LONGEST = 12, 200

_argon2 = PasswordHasher()
_hashing = ThreadPoolExecutor(2)  # each hash takes 64 MB


def objection_to(new: str, current: str) -> str | None:
    if len(new.strip()) < SHORTEST or len(new) > LONGEST:
        return f"The new password needs {SHORTEST} to {LONGEST} characters. A few words will do."
    if _as_hashed(new) == _as_hashed(current):
        return "The new password is the same as the current one."
    return None


async def hash_of(password: str) -> str:
    return await asyncio.wrap_future(_hashing.submit(_argon2.hash, _as_hashed(password)))


async def matches(password_hash: str | None, password: str) -> bool:
    """Takes as long for a name that does not exist."""

    def verify() -> bool:
        with suppress(Argon2Error, InvalidHashError):
            return _argon2.verify(password_hash or _nobodys_hash(), _as_hashed(password))
        return False

    return await asyncio.wrap_future(_hashing.submit(verify))


def _as_hashed(password: str) -> str:
    """Keyboards differ in whether an accent is a character of its own."""
    return unicodedata.normalize("NFKC", password)


@cache
def _nobodys_hash() -> str:
    return _argon2.hash(secrets.token_hex())
