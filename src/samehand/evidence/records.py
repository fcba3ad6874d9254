"""A record is a JSON value, named by the hash of its canonical form."""

import hashlib
import json
from typing import Any

import orjson

_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":")
)
_SPELT_ALIKE = frozenset((str, int, bool, type(None)))


def canonical(value: Any) -> str:
    """One spelling for each JSON value. Record ids depend on it, so it can never change."""
    return canonical_bytes(value).decode("utf-8", "surrogatepass")


def canonical_bytes(value: Any, errors: str = "surrogatepass") -> bytes:
    """In UTF-8. `errors` says what becomes of half a surrogate pair."""
    try:
        quick = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
        if _is_spelt_alike(value):
            return quick
    except TypeError:
        pass
    return _ENCODER.encode(value).encode("utf-8", errors)


def _is_spelt_alike(value: Any) -> bool:
    """The standard library sets the spelling. orjson differs on exponents, and takes more types."""
    kind = type(value)
    if kind is float:
        return bool(1e-4 <= abs(value) < 1e15 or value == 0)
    if kind not in (dict, list, tuple):
        return kind in _SPELT_ALIKE
    for item in value.values() if kind is dict else value:
        if type(item) not in _SPELT_ALIKE and not _is_spelt_alike(item):
            return False
    return True


def digest(value: Any) -> str:
    """The SHA-256 of a JSON value, in hex, whatever the order of its keys."""
    return hashlib.sha256(canonical_bytes(value)).hexdigest()
