"""A record is a JSON value, named by the hash of its canonical form."""

import functools
import hashlib
import json
import secrets
from collections.abc import Callable
from typing import Any

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":")
)
_MARK = secrets.token_hex(16)
_spelt = functools.lru_cache(maxsize=16)(_ENCODER.encode)


def canonical(value: Any) -> str:
    """One spelling for each JSON value. Record ids depend on it, so it can never change."""
    return _ENCODER.encode(value)


def dump_around(shared: str, dump: Callable[[str], str]) -> str:
    """`dump(shared)`, for a long text that call after call repeats, and that is escaped once.

    `dump` gives JSON that holds its argument, whole or as part of a string.
    """
    return dump(_MARK).replace(_MARK, _spelt(shared)[1:-1])


def digest(value: Any) -> str:
    """The SHA-256 of a JSON value, in hex, whatever the order of its keys."""
    return digest_of_canonical(canonical(value))


def digest_of_canonical(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
