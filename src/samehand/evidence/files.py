"""The plain JSON files that users commit: written whole or not at all, and read with care."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from samehand.errors import InputError

MOST_BYTES = 512 * 2**20


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Replace a file in one step, so that a crash or a full disk leaves the old one whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        # Half a surrogate pair, which a cut-off reply can hold, becomes its JSON escape.
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, allow_nan=False, indent=2) + "\n")


def read_json(path: Path, *, what: str, schema: int) -> dict[str, Any]:
    """Read a file of ours. `what` names its kind in messages, such as "finding"."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES >> 20} MB, which no {what} is.")
        value = json.loads(path.read_bytes(), parse_constant=_refuse_constant)
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}.") from error
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The {what} {path} is not valid JSON ({error}). If it was edited or merged, "
            "restore it from version control."
        ) from error
    found = value.get("schema") if isinstance(value, dict) else None
    if not isinstance(value, dict) or type(found) is not int or found < 1:
        raise InputError(f"{path} is no {what} of samehand's: it has no `schema` number.")
    refuse_newer(found, schema, f"The {what} {path}")
    return value


def refuse_newer(found: int, known: int, subject: str) -> None:
    if found > known:
        raise InputError(
            f"{subject} has schema {found}, and this samehand reads up to {known}. "
            "Upgrade samehand."
        )


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
