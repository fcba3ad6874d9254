"""What an agent program gave back."""

import contextlib
import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from samehand.routes.question import Cause, Usage

Json = dict[str, Any]


@dataclass(frozen=True)
class ProgramReply:
    text: str
    raw: str  # the program's own event lines, with no token and no local path
    model_version: str | None = None
    usage: Usage = field(default_factory=Usage)
    cause: Cause | None = None  # None if the text is a whole answer
    message: str = ""
    retryable: bool = False


@dataclass(frozen=True)
class Transcript:
    """A program's events, read."""

    events: list[Json]
    text: str = ""
    finished: bool = False  # it reported its own end, good or bad
    stalled: bool = False  # its last news is that the model could not be reached
    asking: bool = False  # it was waiting for the model, not for a command
    used_up: Literal["turns", "context"] | None = None
    cause: Cause | None = None
    message: str = ""
    model: str | None = None
    usage: Usage = field(default_factory=Usage)


def read_events(output: str) -> list[Json]:
    events = []
    # Not splitlines(), which also splits at characters that JSON leaves inside a string.
    for line in output.split("\n"):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(event := json.loads(line), dict):
                events.append(event)
    return events


def part(value: Any, *keys: str) -> Json:
    """The object under these keys, or an empty one: the programs' formats are not promised."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def text_of(content: object) -> str:
    if isinstance(content, list):
        return "".join(str(part(block).get("text", "")) for block in content)
    return str(content or "")


def count(usage: Json, *names: str) -> int | None:
    counts = [usage[name] for name in names if isinstance(usage.get(name), int)]
    return sum(counts) if counts else None


def why_it_did_not_start(title: str, exit_code: int, stderr: str) -> str:
    lines = [line for line in stderr.strip().splitlines() if not line.startswith("WARNING")]
    said = " ".join(" ".join(lines[-6:]).split())[-400:]
    old = re.search(r"unknown (option|feature|field)|unexpected argument", said, re.IGNORECASE)
    mend = f" Update {title}." if old else ""
    return f"{title} exited with {exit_code} before it began. {said}{mend}".strip()
