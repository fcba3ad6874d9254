"""A record is a JSON value, named by the hash of its canonical form."""

import hashlib
import json
from typing import Any


def canonical(value: Any) -> str:
    """One spelling for each JSON value. Record ids depend on it, so it can never change."""
    return json.dumps(
        value, ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":")
    )


def digest(value: Any) -> str:
    """The SHA-256 of a JSON value, in hex, whatever the order of its keys."""
    return hashlib.sha256(canonical(value).encode("utf-8", "surrogatepass")).hexdigest()
