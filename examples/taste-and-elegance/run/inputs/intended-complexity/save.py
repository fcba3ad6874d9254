import json
import os
import tempfile
from pathlib import Path


def save(path, readings):
    path = Path(path).resolve()
    text = json.dumps(readings, allow_nan=False)
    text = json.dumps(json.loads(text), allow_nan=False)
    handle, name = tempfile.mkstemp(dir=path.parent)
    draft = Path(name)
    done = False
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(0o644)
        draft.replace(path)
        done = True
    finally:
        if not done:
            draft.unlink()
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
