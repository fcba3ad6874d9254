import contextlib
import json
import os
import stat
from pathlib import Path
from unittest import mock

from save import save

stick = Path("stick")
stick.mkdir()
target, link = stick / "readings.json", Path("readings.json")
target.write_text("[0]", encoding="utf-8")
link.symlink_to(target.resolve())

synced = []


def note_sync(file):
    descriptor = file if isinstance(file, int) else file.fileno()
    synced.append(stat.S_ISDIR(os.fstat(descriptor).st_mode))


with mock.patch("os.fsync", note_sync):
    save(link, [1.5])
assert synced == [False, True], "the file and then its folder must be synced"
assert link.is_symlink(), "the link was replaced"
assert target.stat().st_mode & 0o044 == 0o044, "another user cannot read the file"

with contextlib.suppress(ValueError):
    save(link, [float("nan")])
with mock.patch("os.fsync", side_effect=OSError("full")), contextlib.suppress(OSError):
    save(link, [2.5])
assert json.loads(target.read_text(encoding="utf-8")) == [1.5], "a failed save changed the file"
assert list(stick.iterdir()) == [target], "a failed save left a file behind"
print("all six repairs hold")
