import json
import os
import tempfile
from pathlib import Path


def save(path, readings):
    # Dates refer to FIELD-LOG.md.
    path = Path(path).resolve()  # keep the symlink (30 May)
    text = json.dumps(readings, allow_nan=False)  # NaN isn't JSON (9 Apr)
    handle, name = tempfile.mkstemp(dir=path.parent)
    draft = Path(name)
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())  # on disk before the swap (3 Feb)
        draft.chmod(0o644)  # the dashboard is another user (2 Mar)
        draft.replace(path)  # old file or new, never half (3 Feb)
    finally:
        draft.unlink(missing_ok=True)  # clean up a failed save (11 Aug)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)  # the swap survives a power cut (19 Feb)
    finally:
        os.close(folder)
